//! The parts of a glTF document that animations and colliders need. Everything else is skipped
//! unread, and no index is trusted.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::de::{Deserialize, Deserializer, Error, IgnoredAny, SeqAccess, Visitor};

/// The maximum number of nodes, and of animations. An empty one takes two bytes in the file but far
/// more in memory.
const MOST_ITEMS: usize = 65_536;

/// Only enough to list the clips.
#[derive(serde::Deserialize)]
pub(super) struct Outline {
    pub asset: Asset,
    #[serde(default, deserialize_with = "capped")]
    pub animations: Vec<Named>,
}

#[derive(serde::Deserialize)]
pub(super) struct Named {
    pub name: Option<String>,
}

#[derive(serde::Deserialize)]
pub(super) struct Asset {
    pub version: String,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Document {
    pub asset: Asset,
    #[serde(default)]
    pub extensions: RootExtensions,
    #[serde(default, deserialize_with = "capped")]
    pub extensions_required: Vec<String>,
    #[serde(default, deserialize_with = "capped")]
    pub nodes: Vec<Node>,
    #[serde(default, deserialize_with = "whole")]
    pub scene: usize,
    #[serde(default, deserialize_with = "capped")]
    pub scenes: Vec<Scene>,
    #[serde(default)]
    pub skins: Vec<Skin>,
    #[serde(default, deserialize_with = "capped")]
    pub meshes: Vec<Mesh>,
    #[serde(default, deserialize_with = "capped")]
    pub animations: Vec<Animation>,
    #[serde(default)]
    pub accessors: Vec<Accessor>,
    #[serde(default)]
    pub buffer_views: Vec<View>,
    #[serde(default, deserialize_with = "capped")]
    pub buffers: Vec<Buffer>,
    /// Only the images' URIs matter, and those have the same form as a buffer's.
    #[serde(default, deserialize_with = "capped")]
    pub images: Vec<Buffer>,
}

impl Document {
    /// The skins with their indices, from the one with most joints down.
    pub fn skins_by_size(&self) -> Vec<(usize, &Skin)> {
        let mut skins: Vec<_> = self.skins.iter().enumerate().collect();
        skins.sort_by_key(|(_, skin)| std::cmp::Reverse(skin.joints.len()));
        skins
    }
}

#[derive(serde::Deserialize)]
pub(super) struct Node {
    pub name: Option<String>,
    #[serde(default, deserialize_with = "wholes")]
    pub children: Vec<u32>,
    #[serde(default, deserialize_with = "optional_whole")]
    pub mesh: Option<u32>,
    #[serde(default, deserialize_with = "optional_whole")]
    pub skin: Option<u32>,
    pub matrix: Option<[f64; 16]>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub weights: Option<Vec<f32>>,
    pub extensions: Option<Box<NodeExtensions>>,
}

#[derive(serde::Deserialize)]
pub(super) struct Scene {
    #[serde(default, deserialize_with = "wholes")]
    pub nodes: Vec<u32>,
}

#[derive(serde::Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(serde::Deserialize)]
pub(super) struct Instancing {
    #[serde(default)]
    pub attributes: InstanceAttributes,
}

#[derive(Clone, Copy, Default, serde::Deserialize)]
#[serde(default, rename_all = "UPPERCASE")]
pub(super) struct InstanceAttributes {
    #[serde(deserialize_with = "optional_whole")]
    pub translation: Option<usize>,
    #[serde(deserialize_with = "optional_whole")]
    pub rotation: Option<usize>,
    #[serde(deserialize_with = "optional_whole")]
    pub scale: Option<usize>,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    #[serde(deserialize_with = "wholes")]
    pub joints: Vec<u32>,
    #[serde(default, deserialize_with = "optional_whole")]
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(serde::Deserialize)]
pub(super) struct Mesh {
    #[serde(default, deserialize_with = "capped")]
    pub primitives: Vec<Primitive>,
    #[serde(default)]
    pub weights: Vec<f32>,
    extras: Option<Box<serde_json::Value>>,
}

impl Mesh {
    /// The name of a morph target. glTF has no field for it, but exporters agree on this one.
    pub fn target_name(&self, index: usize) -> Option<&str> {
        let extras = self.extras.iter().chain(&self.primitives.first()?.extras);
        extras
            .filter_map(|extras| extras.get("targetNames")?.get(index)?.as_str())
            .next()
    }
}

#[derive(serde::Deserialize)]
pub(super) struct Primitive {
    #[serde(default)]
    pub attributes: Attributes,
    #[serde(default, deserialize_with = "optional_whole")]
    pub indices: Option<usize>,
    #[serde(default, deserialize_with = "optional_whole")]
    pub mode: Option<u32>,
    #[serde(default, deserialize_with = "capped")]
    pub targets: Vec<Attributes>,
    extras: Option<Box<serde_json::Value>>,
    #[serde(default)]
    pub extensions: BTreeMap<String, IgnoredAny>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default, rename_all = "UPPERCASE")]
pub(super) struct Attributes {
    #[serde(deserialize_with = "optional_whole")]
    pub position: Option<usize>,
    #[serde(deserialize_with = "optional_whole")]
    pub joints_0: Option<usize>,
    #[serde(deserialize_with = "optional_whole")]
    pub weights_0: Option<usize>,
}

#[derive(Default, serde::Deserialize)]
pub(super) struct RootExtensions {
    #[serde(default, rename = "VRMC_vrm_animation")]
    vrm_animation: VrmAnimation,
    #[serde(default, rename = "VRMC_vrm")]
    vrm: VrmAnimation,
    #[serde(default, rename = "VRM")]
    old_vrm: OldVrm,
}

impl RootExtensions {
    /// The nodes that a VRM file names as parts of a body, each with that name.
    pub fn roles(&self) -> impl Iterator<Item = (&String, u32)> {
        let bones = [&self.vrm_animation, &self.vrm]
            .into_iter()
            .flat_map(|vrm| &vrm.humanoid.human_bones);
        let old = self.old_vrm.humanoid.human_bones.iter();
        let old = old.filter_map(|bone| Some((&bone.bone, bone.node?.try_into().ok()?)));
        bones.map(|(role, bone)| (role, bone.node)).chain(old)
    }
}

/// VRM 0, in which the bones are a list, and a missing one has the node −1.
#[derive(Default, serde::Deserialize)]
struct OldVrm {
    #[serde(default)]
    humanoid: OldHumanoid,
}

#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct OldHumanoid {
    #[serde(default, deserialize_with = "capped")]
    human_bones: Vec<OldBone>,
}

#[derive(serde::Deserialize)]
struct OldBone {
    bone: String,
    node: Option<i64>,
}

#[derive(Default, serde::Deserialize)]
pub(super) struct VrmAnimation {
    #[serde(default)]
    pub humanoid: Humanoid,
}

#[derive(Default, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Humanoid {
    #[serde(default)]
    pub human_bones: BTreeMap<String, HumanBone>,
}

#[derive(serde::Deserialize)]
pub(super) struct HumanBone {
    #[serde(deserialize_with = "whole")]
    pub node: u32,
}

#[derive(serde::Deserialize)]
pub(super) struct Animation {
    pub name: Option<String>,
    pub channels: Vec<Channel>,
    pub samplers: Vec<Sampler>,
}

#[derive(serde::Deserialize)]
pub(super) struct Channel {
    #[serde(deserialize_with = "whole")]
    pub sampler: usize,
    pub target: Target,
}

#[derive(serde::Deserialize)]
pub(super) struct Target {
    #[serde(default, deserialize_with = "optional_whole")]
    node: Option<usize>,
    path: Property,
    #[serde(default)]
    extensions: TargetExtensions,
}

#[derive(Default, serde::Deserialize)]
struct TargetExtensions {
    #[serde(rename = "KHR_animation_pointer")]
    pointer: Option<Pointer>,
}

#[derive(serde::Deserialize)]
struct Pointer {
    pointer: String,
}

impl Target {
    /// The node that is animated and its property, which a pointer such as `/nodes/3/rotation` may
    /// name.
    pub fn resolve(&self) -> Option<(usize, Property)> {
        let Some(Pointer { pointer }) = &self.extensions.pointer else {
            return Some((self.node?, self.path));
        };
        let (node, path) = pointer.strip_prefix("/nodes/")?.split_once('/')?;
        let path = serde::de::value::StrDeserializer::<serde::de::value::Error>::new(path);
        Some((node.parse().ok()?, Property::deserialize(path).ok()?))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    #[serde(other)]
    Other,
}

#[derive(serde::Deserialize)]
pub(super) struct Sampler {
    #[serde(deserialize_with = "whole")]
    pub input: usize,
    #[serde(deserialize_with = "whole")]
    pub output: usize,
    #[serde(default)]
    pub interpolation: Interpolation,
}

#[derive(Clone, Copy, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Interpolation {
    #[default]
    Linear,
    Step,
    CubicSpline,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    #[serde(default, deserialize_with = "optional_whole")]
    pub buffer_view: Option<usize>,
    #[serde(default, deserialize_with = "whole")]
    pub byte_offset: u64,
    #[serde(deserialize_with = "whole")]
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    #[serde(deserialize_with = "whole")]
    pub count: u64,
    #[serde(rename = "type")]
    pub shape: Shape,
    pub sparse: Option<Box<Sparse>>,
}

#[derive(Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub(super) enum Shape {
    Scalar,
    Vec3,
    Vec4,
    Mat4,
    #[serde(other)]
    Other,
}

#[derive(serde::Deserialize)]
pub(super) struct Sparse {
    #[serde(deserialize_with = "whole")]
    pub count: u64,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparsePart {
    #[serde(deserialize_with = "whole")]
    pub buffer_view: usize,
    #[serde(default, deserialize_with = "whole")]
    pub byte_offset: u64,
    #[serde(default, deserialize_with = "whole")]
    pub component_type: u32,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    #[serde(deserialize_with = "whole")]
    pub buffer: usize,
    #[serde(default, deserialize_with = "whole")]
    pub byte_offset: u64,
    #[serde(deserialize_with = "whole")]
    pub byte_length: u64,
    #[serde(default, deserialize_with = "optional_whole")]
    pub byte_stride: Option<u8>,
    #[serde(default)]
    pub extensions: BTreeMap<String, serde_json::Value>,
}

#[derive(serde::Deserialize)]
pub(super) struct Buffer {
    pub uri: Option<String>,
}

/// An integer, which glTF lets a file write as `486.0` or `4.86e2`.
struct Whole<T>(T);

impl<'de, T: TryFrom<u64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = serde_json::Number::deserialize(deserializer)?;
        let is_whole = |float: &f64| *float >= 0.0 && float.fract() == 0.0;
        let float = || number.as_f64().filter(is_whole).map(|float| float as u64);
        let whole = number.as_u64().or_else(float);
        whole
            .and_then(|whole| whole.try_into().ok())
            .map(Self)
            .ok_or_else(|| D::Error::custom(format!("{number} is not a valid index or size")))
    }
}

fn whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(deserializer: D) -> Result<T, D::Error> {
    Ok(Whole::deserialize(deserializer)?.0)
}

fn optional_whole<'de, D: Deserializer<'de>, T: TryFrom<u64>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    Ok(Option::<Whole<T>>::deserialize(deserializer)?.map(|whole| whole.0))
}

fn wholes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u32>, D::Error> {
    let wholes = Vec::<Whole<u32>>::deserialize(deserializer)?;
    Ok(wholes.into_iter().map(|whole| whole.0).collect())
}

fn capped<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Vec<T>, D::Error> {
    struct Items<T>(PhantomData<T>);
    impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
        type Value = Vec<T>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vec<T>, A::Error> {
            let mut items = Vec::new();
            while let Some(item) = list.next_element()? {
                if items.len() == MOST_ITEMS {
                    return Err(A::Error::custom(format!(
                        "a list has over {MOST_ITEMS} items"
                    )));
                }
                items.push(item);
            }
            Ok(items)
        }
    }
    deserializer.deserialize_seq(Items(PhantomData))
}
