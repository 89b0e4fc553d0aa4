//! Where a capture is wrong, and by how much.

use forge_case::text::{counted, number, numbers, printable};

use crate::judge::{Diagnosis, Figures, titles};

/// In indented lines.
pub fn failure(figures: &Figures, diagnosis: &Diagnosis) -> String {
    let mut text = String::new();
    if let Some(residual) = &diagnosis.residual {
        let (count, from, to) = (counted(figures.failed_pixels as usize, "pixel"), residual.from, residual.to);
        let among =
            figures.judged_pixels.map(|judged| format!(" of the {judged} that were judged")).unwrap_or_default();
        text += &format!("  {count} wrong{among}, between {},{} and {},{}", from.x, from.y, to.x, to.y);
        if residual.non_finite_pixels > 0 {
            text += &format!("; {} not finite", residual.non_finite_pixels);
        }
        if residual.ratio.iter().all(Option::is_some) {
            text += &format!("; observed / expected RGB there is {}", numbers(residual.ratio));
        }
        text += "\n";
    }
    let explanations = titles::explanations(&diagnosis.causes).map(titles::title);
    if let several @ [_, _, ..] = &Vec::from_iter(explanations)[..] {
        text += &format!("  each of these fits: {}\n", printable(&several.join("; ")));
    }
    if let Some(alone) = diagnosis.causes_alone.as_deref().filter(|_| diagnosis.causes.is_empty()) {
        let others = diagnosis.contradicted_by.as_deref().unwrap_or("the rest of the run");
        let dropped = titles::explanations(alone).next().map(titles::title).unwrap_or_default();
        text += &format!("  {}\n", printable(&format!("{dropped} would fit this picture, but not {others}")));
    }
    if !diagnosis.laws_broken.is_empty() {
        text += &format!("  it breaks the law: {}\n", printable(&diagnosis.laws_broken.join(", ")));
    }
    if !diagnosis.budgets_exceeded.is_empty() {
        let (budgets, largest) = (printable(&diagnosis.budgets_exceeded.join(" and ")), number(figures.analytic_max));
        text += &format!("  over the case's budget for {budgets}; the largest difference is {largest}\n");
    }
    text += &format!("  worst pixel {},{}\n", figures.worst_pixel.x, figures.worst_pixel.y);
    text += &format!("    expected  {}\n    observed  {}\n", numbers(figures.expected), numbers(figures.observed));
    text + &format!("    tolerance {}\n", numbers(figures.tolerance))
}
