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

/// One file of the page that players load from a server.
#[derive(Debug)]
#[non_exhaustive]
pub struct PageFile {
    /// Its path beside the page, with no leading slash. The page's own is empty.
    pub path: &'static str,
    /// Its `Content-Type`.
    pub content_type: &'static str,
    /// Its content, compressed with gzip.
    pub gzip: &'static [u8],
    /// The same, compressed with Brotli. It is empty for most files.
    pub brotli: &'static [u8],
    /// Its `Content-Security-Policy`.
    pub policy: &'static str,
}

/// The page that players load from a server, with its WebAssembly client.
#[derive(Debug)]
#[non_exhaustive]
pub struct WebPage {
    /// A hash of all the files. The page compares its own with the server's, to learn that it is out of date.
    pub build: &'static str,
    /// The files to serve.
    pub files: &'static [PageFile],
}

/// The build lacks the page, or its WebAssembly.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum NoWebPage {
    #[error(transparent)]
    Page(#[from] NoPage),
    #[error(
        "this whipcord was built without the WebAssembly client that browsers run ({0}). Run scripts/build-web in \
         Whipcord's source folder, which installs what it needs, and then build or install whipcord again"
    )]
    Client(&'static str),
}

#[allow(unused_macros, reason = "a build without npm lists no files")]
macro_rules! page_file {
    ($path:literal, $stored:literal, $content_type:literal, $policy:literal) => {
        PageFile {
            path: $path,
            content_type: $content_type,
            gzip: include_bytes!(concat!(env!("OUT_DIR"), "/", $stored, ".gz")),
            brotli: include_bytes!(concat!(env!("OUT_DIR"), "/", $stored, ".br")),
            policy: $policy,
        }
    };
}

static WEB_FILES: &[PageFile] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// The files that the page fetches only for a compressed model or a web view.
pub(crate) fn on_demand() -> impl Iterator<Item = &'static PageFile> {
    let prefixes = ["decoder-", "draco_", "basis_", "web-view"];
    WEB_FILES
        .iter()
        .filter(move |file| prefixes.iter().any(|prefix| file.path.starts_with(prefix)))
}

/// Returns the page for a server to serve, or how to get a build that has it.
///
/// ```
/// match whipcord_viewer::web_page() {
///     Ok(page) => assert!(page.files.iter().any(|file| file.path == "client.wasm")),
///     Err(reason) => eprintln!("{reason}"),
/// }
/// ```
pub fn web_page() -> Result<WebPage, NoWebPage> {
    check_page()?;
    match built!("wasm-problem.txt") {
        "" => Ok(WebPage {
            build: built!("build.txt"),
            files: WEB_FILES,
        }),
        problem => Err(NoWebPage::Client(problem)),
    }
}

/// Returns the files of the studio's editor, or how to get a build that has them. Players are never sent these.
pub fn editor_files() -> Result<&'static [PageFile], NoWebPage> {
    static FILES: &[PageFile] = include!(concat!(env!("OUT_DIR"), "/editor-files.rs"));
    web_page()?;
    if FILES.iter().any(|file| file.path == "editor.wasm") {
        Ok(FILES)
    } else {
        Err(NoWebPage::Client("the editor's part has not been compiled"))
    }
}
