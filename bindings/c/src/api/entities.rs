//! Characters, props, ropes and cloth.

use crate::{Array, FilePath, Matrix, Placement, StateValue, Utf8, Vec3};

/// A joint of the server's skeleton.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct SkeletonJoint {
    /// What animations call it.
    pub name: Utf8,
    /// An earlier joint's index, or -1.
    pub parent: i32,
    /// Where it is at rest, in the frame of a character that stands at 0 with a heading of 0.
    pub rest: Placement,
}

/// A capsule between two joints. Together, these are the built-in body.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Limb {
    /// The index of the joint at one end.
    pub start: u32,
    /// The index of the joint at the other.
    pub end: u32,
    /// Half its thickness.
    pub radius: f32,
}

/// A player or an NPC.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Character {
    /// It is not reused while the server runs.
    pub id: u64,
    /// It need not be unique.
    pub nickname: Utf8,
    /// What to show above it. It is empty if scripts have hidden that.
    pub nameplate: Utf8,
    /// What it is saying now, or empty.
    pub speech: Utf8,
    /// On the floor between its feet.
    pub position: Vec3,
    /// In degrees about the up axis, in the direction in which the convention's rotations turn.
    pub heading: f32,
    /// From 0 to `max_health`.
    pub health: f32,
    /// What healing fills it up to.
    pub max_health: f32,
    /// Whether scripts move it.
    pub is_npc: bool,
    /// Whether it has died.
    pub is_dead: bool,
    /// Whether scripts have made it invisible. Only its own client still has it then.
    pub is_hidden: bool,
    /// In the world, in the order of the frame's `skeleton`.
    pub joints: Array<Placement>,
    /// Its own model, unless it has the built-in body, and then what it wears.
    pub models: Array<PosedModel>,
    /// What scripts have painted its own model with.
    pub paint: Paint,
    /// What it holds. Its `points` are empty if it holds nothing.
    pub held: Rope,
    /// Where it holds that. A whip's handle runs from here to the first point.
    pub hand: Vec3,
    /// The name of what `playAnimation` is playing, or empty.
    pub animation: Utf8,
    /// The time within that, in seconds.
    pub animation_time: f32,
    /// Whether that is one of the game's own clips, for the game to play.
    pub is_clip: bool,
    /// The animation's `gravity`, for the game: 1 if it is true, 0 if it is false, and -1 if it is not set.
    pub animation_gravity: i32,
    /// The animation's `tags`, for the game.
    pub animation_tags: Utf8,
    /// Its `state`.
    pub state: Array<StateValue>,
}

/// A prop.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Prop {
    /// It is not reused while the server runs.
    pub id: u64,
    /// A name for `whipcord_find_model`, or else a built-in shape or one of the game's own models.
    pub model: Utf8,
    /// In the world, even if it is attached or falling.
    pub placement: Placement,
    /// Along its own axes.
    pub scale: Vec3,
    /// Whether it stops a walker, in the shape of its model.
    pub is_solid: bool,
    /// Whether the game should show it alight, like a torch.
    pub is_lit: bool,
    /// What scripts have painted it with.
    pub paint: Paint,
    /// Its model's nodes, if it has been animated. Otherwise this is empty.
    pub models: Array<PosedModel>,
    /// Its `state`.
    pub state: Array<StateValue>,
}

/// What a model is painted with, in place of its own materials.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Paint {
    /// As `0xRRGGBB`, or `WHIPCORD_NO_COLOR`. It tints the texture.
    pub color: u32,
    /// The colour texture, if any.
    pub texture: FilePath,
    /// The normal map, if any.
    pub normal_map: FilePath,
    /// The specular map, if any.
    pub specular_map: FilePath,
    /// How often the images repeat across.
    pub tiling_u: f32,
    /// How often they repeat along.
    pub tiling_v: f32,
}

/// A glTF model whose nodes are posed.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct PosedModel {
    /// A name for `whipcord_find_model`.
    pub name: Utf8,
    /// Where it is worn. It is empty for an entity's own model.
    pub slot: Utf8,
    /// The nodes that are posed, parents first.
    pub nodes: Array<ModelNode>,
    /// Where each of those is in the world, for a model as the convention's engine imports it.
    pub matrices: Array<Matrix>,
    /// Its morph targets.
    pub morphs: Array<MorphTarget>,
    /// The weight of each of those, where 1 is full.
    pub weights: Array<f32>,
    /// The names of the nodes whose meshes are not drawn.
    pub hidden_nodes: Array<Utf8>,
}

/// A node of a model.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ModelNode {
    /// As its file spells it.
    pub name: Utf8,
    /// An earlier node's index, or -1.
    pub parent: i32,
    /// Its index among the file's nodes.
    pub index_in_file: u32,
}

/// A morph target of a model.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct MorphTarget {
    /// Several meshes may have a target of the same name.
    pub name: Utf8,
    /// The index of the posed node that has the mesh.
    pub node: u32,
    /// Its index among that mesh's targets.
    pub index: u32,
}

/// How to draw a rope.
#[repr(u32)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RopeKind {
    /// With one thickness.
    #[default]
    Rope = 0,
    /// With a handle, and tapering.
    Whip = 1,
    /// As links.
    Chain = 2,
}

/// A rope, a chain or a whip's lash.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Rope {
    /// Its own id, or its holder's.
    pub id: u64,
    /// How to draw it.
    pub kind: RopeKind,
    /// Its diameter.
    pub thickness: f32,
    /// In the world, from its start to its tip.
    pub points: Array<Vec3>,
}

/// A prop that is simulated as cloth. Draw this in place of the prop's own shape.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct ClothMesh {
    /// Its prop's id.
    pub id: u64,
    /// In the world.
    pub points: Array<Vec3>,
    /// The same points at rest, in the prop's own frame and without its scale.
    pub rest_points: Array<Vec3>,
    /// Three indices of points for each triangle. Draw both sides.
    pub triangles: Array<u16>,
    /// Whether it has come to rest.
    pub is_asleep: bool,
}
