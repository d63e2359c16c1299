//! The files that belong to one resource.

use std::path::Path;

use whipcord_resources::is_skipped_name;

const MOST_DEPTH: usize = 16;

/// Every file under a resource's folder, as sorted paths from there. It leaves out packages, saved
/// data and other resources.
pub(crate) fn own_files(home: &Path) -> Vec<String> {
    let mut found = Vec::new();
    search(home, "", &mut found);
    found
}

fn search(home: &Path, folder: &str, found: &mut Vec<String>) {
    let entries = home.join(folder).read_dir().into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| !is_skipped_name(name) && !name.eq_ignore_ascii_case("data"))
        .collect();
    names.sort();
    for name in names {
        let relative = format!("{folder}{name}");
        let path = home.join(&relative);
        if !path.is_dir() {
            found.push(relative);
        } else if !path.is_symlink()
            && !path.join("package.json").exists()
            && relative.matches('/').count() < MOST_DEPTH
        {
            search(home, &(relative + "/"), found);
        }
    }
}
