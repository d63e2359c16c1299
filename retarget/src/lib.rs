//! glTF clips, retargeted onto Whipcord's skeleton.
