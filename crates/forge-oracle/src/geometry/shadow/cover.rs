//! Whether the casters in a beam leave no way through it.

use arrayvec::ArrayVec;

/// The part of one caster that is in a beam.
pub(super) struct Piece {
    /// Its own edges that are in the beam, wound counter-clockwise as the light sees them.
    edges: ArrayVec<[u32; 2], 4>,
    faces_light: bool,
    is_double_sided: bool,
}

impl Piece {
    pub fn new(edges: impl Iterator<Item = [u32; 2]>, faces_light: bool, is_double_sided: bool) -> Self {
        let wound = edges.map(|[from, to]| if faces_light { [from, to] } else { [to, from] });
        Self { edges: wound.take(4).collect(), faces_light, is_double_sided }
    }
}

/// Some engines draw casters' fronts into the map and some their backs, so only what both would draw is certain.
pub(super) fn spans_from_both_sides(pieces: &[Piece]) -> bool {
    [true, false].into_iter().all(|side| {
        spans(&Vec::from_iter(pieces.iter().filter(|piece| piece.is_double_sided || piece.faces_light == side)))
    })
}

/// Whether some of them join into a sheet that has no free edge in the beam.
fn spans(pieces: &[&Piece]) -> bool {
    // Each is its ends in ascending order, whether it runs that way, and its piece.
    let mut edges = Vec::new();
    for (index, piece) in pieces.iter().enumerate() {
        edges.extend(piece.edges.iter().map(|&[from, to]| ([from.min(to), from.max(to)], from < to, index)));
    }
    edges.sort_unstable();
    let mut sheets = Vec::from_iter(0..pieces.len());
    let mut open = Vec::new();
    for shared in edges.chunk_by(|one, other| one.0 == other.0) {
        let (falling, rising) = shared.split_at(shared.partition_point(|edge| !edge.1));
        for (one, other) in falling.iter().zip(rising) {
            let (one, other) = (sheet_of(&mut sheets, one.2), sheet_of(&mut sheets, other.2));
            sheets[one] = other;
        }
        let unpaired = falling.iter().skip(rising.len()).chain(rising.iter().skip(falling.len()));
        open.extend(unpaired.map(|edge| edge.2));
    }
    let mut is_closed = Vec::from_iter(sheets.iter().enumerate().map(|(piece, &sheet)| piece == sheet));
    for piece in open {
        is_closed[sheet_of(&mut sheets, piece)] = false;
    }
    is_closed.contains(&true)
}

/// Union-find, with path halving.
fn sheet_of(sheets: &mut [usize], mut piece: usize) -> usize {
    while sheets[piece] != piece {
        sheets[piece] = sheets[sheets[piece]];
        piece = sheets[piece];
    }
    piece
}
