// The light lists, in a storage buffer.

@group(1) @binding(1) var<storage> cluster_words: array<u32>;

fn cluster_word(index: u32) -> u32 {
    return cluster_words[index];
}
