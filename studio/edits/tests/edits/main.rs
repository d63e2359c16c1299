mod dependencies;
mod joints;
mod lashes;
mod options;
mod patches;
mod support;
mod timing;
