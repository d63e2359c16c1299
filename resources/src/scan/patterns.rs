//! Finds the files that a glob pattern matches inside a resource.

use std::collections::HashSet;

use globset::{GlobBuilder, GlobMatcher};

use crate::listing::{Kind, fold};
use crate::tree::{Found, PathError, Tree, components, join};

/// Far deeper than any real asset folder, and shallow enough for the stack.
const MAX_DEPTH: usize = 64;

/// Why a pattern can't be used. Each message continues a sentence that starts with the quoted
/// pattern.
#[derive(Debug, thiserror::Error)]
pub(super) enum PatternError {
    #[error(transparent)]
    Path(#[from] PathError),
    #[error("is not a valid pattern: {}", .0.kind())]
    Syntax(#[from] globset::Error),
}

/// The files that `pattern` matches in any letter case. A plain path stands for that file, or for
/// all in that folder.
pub(super) fn expand(tree: &Tree, pattern: &str) -> Result<Vec<Found>, PatternError> {
    let parts = components(pattern)?;
    // A name like `[props]` is a pattern only if nothing is really called that.
    let is_wild = |index: &usize| {
        parts[*index].contains(['*', '?', '[', '{'])
            && tree.find(&parts[..=*index].join("/")).is_err()
    };
    let (fixed, wild) = parts.split_at((0..parts.len()).find(is_wild).unwrap_or(parts.len()));
    let glob = if wild.is_empty() {
        "**".to_owned()
    } else {
        fold(&wild.join("/"))
    };
    let matcher = GlobBuilder::new(&glob)
        .literal_separator(true)
        .build()?
        .compile_matcher();

    let start = tree.find(&fixed.join("/"))?;
    let mut walk = Walk {
        tree,
        matcher,
        matches: Vec::new(),
        trail: Vec::new(),
        followed_links: HashSet::new(),
    };
    match start.kind {
        Kind::Folder => walk.visit(
            &start,
            "",
            if glob.contains("**") {
                MAX_DEPTH
            } else {
                wild.len().min(MAX_DEPTH)
            },
        )?,
        Kind::File if wild.is_empty() => walk.matches.push(start),
        _ => {}
    }
    Ok(walk.matches)
}

struct Walk<'a> {
    tree: &'a Tree,
    matcher: GlobMatcher,
    matches: Vec<Found>,
    /// The real paths of the folders being visited: a link to one of them, or above one, is a loop.
    trail: Vec<String>,
    /// Each link is followed once, or a few folders of links would multiply into millions of paths.
    followed_links: HashSet<String>,
}

impl Walk<'_> {
    /// `walked` is the folded path of `folder` from where the pattern's wild part starts.
    fn visit(&mut self, folder: &Found, walked: &str, depth_left: usize) -> Result<(), PathError> {
        self.trail.push(folder.real_path.clone());
        for entry in self.tree.list(folder)?.without_clutter() {
            let walked = join(walked, &fold(&entry.name));
            let is_match = self.matcher.is_match(&walked);
            let found = match self.tree.enter(folder, entry) {
                Err(PathError::LinkedOutside(_)) if !is_match => continue,
                other => other?,
            };
            match found.kind {
                Kind::File if is_match => self.matches.push(found),
                Kind::Folder
                    if depth_left > 1
                        && (!entry.is_link || self.may_follow(folder, &entry.name, &found)) =>
                {
                    self.visit(&found, &walked, depth_left - 1)?;
                }
                _ => {}
            }
        }
        self.trail.pop();
        Ok(())
    }

    fn may_follow(&mut self, folder: &Found, link_name: &str, target: &Found) -> bool {
        let loops = self
            .trail
            .iter()
            .any(|visiting| std::path::Path::new(visiting).starts_with(&target.real_path));
        !loops
            && self
                .followed_links
                .insert(join(&folder.real_path, link_name))
    }
}
