// The light lists, in the rows of a texture. This stands in for `cluster_list` on devices with no storage buffers.

@group(1) @binding(1) var cluster_words: texture_2d<u32>;

fn cluster_word(index: u32) -> u32 {
    return textureLoad(cluster_words, vec2u(index % 2048u, index / 2048u), 0).x;
}
