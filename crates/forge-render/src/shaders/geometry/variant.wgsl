// What a pipeline knows of its meshes as it is compiled. The engine writes this module anew for each.

const HAS_TANGENTS = false;
const HAS_COLORS = false;
const HAS_SKIN = false;
const MORPHS_POSITIONS = false;
const MORPHS_NORMALS = false;
const MORPHS_TANGENTS = false;
// Each three vertices are a triangle, whose normal is found after it is deformed.
const IS_FACETED = false;
