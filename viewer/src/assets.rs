//! The page's files, as `build.rs` bundled them.

macro_rules! built {
    ($name:literal) => {
        include_str!(concat!(env!("OUT_DIR"), "/", $name))
    };
}

/// Each file's path under the secret, its type and its content.
pub(crate) static FILES: [(&str, &str, &str); 3] = [
    ("", "text/html; charset=utf-8", built!("index.html")),
    (
        "page.js",
        "text/javascript; charset=utf-8",
        built!("page.js"),
    ),
    ("page.css", "text/css; charset=utf-8", built!("page.css")),
];

/// The build could not bundle the page.
#[derive(Debug, thiserror::Error)]
#[error(
    "this whipcord was built without its 3D view ({0}). Install Node.js 18 or later with npm (on Debian or Ubuntu: \
     apt install npm), and build or install whipcord again. `whipcord join` plays without a view"
)]
pub struct NoPage(&'static str);

/// Whether this build has the page. Without it, a [`Bridge`](crate::Bridge) serves empty files.
///
/// ```
/// if let Err(reason) = whipcord_viewer::check_page() {
///     eprintln!("{reason}");
/// }
/// ```
pub fn check_page() -> Result<(), NoPage> {
    match built!("problem.txt") {
        "" => Ok(()),
        problem => Err(NoPage(problem)),
    }
}
