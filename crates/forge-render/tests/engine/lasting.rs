use std::sync::{Arc, Mutex};

use forge_render::*;

use crate::scene::*;

const COMPUTE: &str = "
    @group(1) @binding(0) var<storage> before: vec4u;
    @group(1) @binding(1) var<storage, read_write> after: vec4u;
    @group(1) @binding(2) var<storage, read_write> groups: vec3u;
    @group(1) @binding(3) var bar: texture_storage_2d<rgba16float, write>;
    @compute @workgroup_size(1) fn count() { after.x = before.x + 1u; groups = vec3u(after.x, 1u, 1u); }
    @compute @workgroup_size(1) fn paint(@builtin(workgroup_id) at: vec3u) { textureStore(bar, at.xy, vec4f(1.0)); }";
const SHOW: &str = "#import full_screen
    @group(1) @binding(0) var bar: texture_2d<f32>;
    @group(1) @binding(1) var<storage> kept: vec4u;
    @fragment fn shade(@builtin(position) at: vec4f) -> @location(0) vec4f {
        return vec4f(textureLoad(bar, vec2i(i32(at.x), 0), 0).r, f32(kept.y), 0.0, 1.0);
    }";

/// Counts its frames on the GPU, and paints that many columns red, by an indirect dispatch into a storage texture.
struct Tally(Mutex<Option<LastingBuffer>>);

impl RenderFeature for Tally {
    type Frame = Vec<Program>;

    fn identity(&self) -> &'static str {
        "tally"
    }

    fn shaders(&self) -> &[(&'static str, &'static str)] {
        &[("tally", COMPUTE), ("tally_show", SHOW)]
    }

    fn extract(&self, _: &Extraction) -> FeatureResult<Self::Frame> {
        Ok(Vec::new())
    }

    fn prepare(&self, programs: &mut Self::Frame, preparation: &mut Preparation) -> FeatureResult {
        programs.extend([preparation.program("tally")?, preparation.program("tally_show")?]);
        Ok(())
    }

    fn contribute(&self, programs: &Self::Frame, graph: &mut Graph, targets: &mut Targets) -> FeatureResult {
        let Some(total) = &*self.0.lock().unwrap() else { return Ok(()) };
        let (total, groups) = (graph.lasting("total", total), graph.buffer("groups", 4));
        let bar = graph.storage_texture("bar", [SIDE, 1], ColorFormat::F16);
        let count = Call::dispatch(&programs[0], "count", [1; 3]).bind("groups", groups);
        graph.add(Pass::new("count").call(count.bind("before", total.before).bind("after", total.after)))?;
        let paint = Call::dispatch(&programs[0], "paint", [0; 3]).indirect(groups, 0).bind("bar", bar);
        graph.add(Pass::new("paint").call(paint))?;
        let show = Call::draw(&programs[1]).vertex_count(3).bind("bar", bar).bind("kept", total.after);
        Ok(graph.add(Pass::new("show").writes(targets.scene).call(show))?)
    }
}

fn tallied() -> (Scene, Arc<Tally>) {
    let (mut scene, tally) = (Scene::new(), Arc::new(Tally(Some(LastingBuffer::of_words(&[2, 7, 0, 0])).into())));
    scene.renderer.install_feature(&tally).unwrap();
    (scene, tally)
}

fn red_columns(scene: &mut Scene) -> usize {
    scene.pixels()[..SIDE as usize].iter().filter(|pixel| pixel[0] == 1.0).count()
}

#[test]
fn a_lasting_buffer_carries_each_frames_words_to_the_next() {
    let (mut scene, _tally) = tallied();
    assert_eq!([(); 3].map(|()| red_columns(&mut scene)), [3, 4, 5]);
    assert_eq!(scene.middle()[1], 7.0, "a word that no pass writes");
    let lasting = scene.renderer.scene().lasting;
    assert_eq!((lasting.buffers, lasting.bytes, lasting.seeded), (1, 32, 1));
}

#[test]
fn a_frame_that_fails_or_leaves_the_feature_out_changes_no_lasting_buffer() {
    let (mut scene, _tally) = tallied();
    assert_eq!(red_columns(&mut scene), 3);
    let sound = scene.patch("tone_pass", "fn ", "fm ");
    scene.draw().unwrap_err();
    scene.renderer.replace_shader("tone_pass", sound).unwrap();
    scene.renderer.set_feature_enabled("tally", false);
    assert_eq!(red_columns(&mut scene), 0);
    scene.renderer.set_feature_enabled("tally", true);
    assert_eq!(red_columns(&mut scene), 4);
}

#[test]
fn a_new_device_starts_a_lasting_buffer_again_and_has_the_shaders_ready() {
    let (mut scene, _tally) = tallied();
    assert_eq!(scene.renderer.scene().gpu.compiled_ahead, 2, "before any frame");
    assert_eq!([(); 3].map(|()| red_columns(&mut scene)), [3, 4, 5]);
    scene.renderer.destroy_device();
    scene.renderer.recover().unwrap();
    assert_eq!(scene.renderer.scene().gpu.compiled_ahead, 2);
    assert_eq!(red_columns(&mut scene), 4, "the restored frame was the third");
}

#[test]
fn a_storage_texture_keeps_nothing_and_a_dropped_buffer_is_retired_once_its_frames_are_done() {
    let (mut scene, tally) = tallied();
    assert_eq!(red_columns(&mut scene), 3);
    *tally.0.lock().unwrap() = Some(LastingBuffer::of_words(&[0; 4]));
    assert_eq!(red_columns(&mut scene), 1);
    *tally.0.lock().unwrap() = None;
    let held = [(); 2].map(|()| scene.draw().map(|_| scene.renderer.scene().lasting.buffers).unwrap());
    assert_eq!(held, [1, 0], "the last accepted frame holds its own, for a recovery");
}
