//! The cache against answers that an honest server never gives.

use std::fs;

use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncReadExt};
use whipcord_resources::sealed::Sealer;

use super::*;

const SECRET: [u8; 32] = [3; 32];
const RESOURCE: &str = "../whips";

fn file_of(content: &[u8]) -> FileEntry {
    FileEntry {
        path: "../../escape.txt".into(),
        size: content.len() as u64,
        hash: blake3::hash(content).into(),
    }
}

fn listing(files: Vec<FileEntry>) -> Vec<ResourceListing> {
    vec![ResourceListing {
        name: RESOURCE.into(),
        run: 1,
        files,
        client: None,
    }]
}

fn sealed(content: &[u8]) -> Vec<u8> {
    let mut container = Vec::new();
    Sealer::new(&SECRET, RESOURCE, content)
        .unwrap()
        .read_to_end(&mut container)
        .unwrap();
    container
}

async fn missing(cache: &Cache, file: &FileEntry) -> Vec<Entry> {
    let (copy, resources) = (cache.clone(), listing(vec![file.clone()]));
    cache
        .blocking(move |cancellation| copy.find_missing(SECRET, resources, &cancellation))
        .await
        .unwrap()
}

async fn receive(
    cache: &Cache,
    file: &FileEntry,
    reply: impl AsyncRead + Unpin,
) -> Result<(), FileError> {
    let entry = missing(cache, file)
        .await
        .pop()
        .expect("the cache lacks it");
    download::receive(
        cache,
        reply,
        entry,
        &ProgressTracker::start([file.size].into_iter(), |_| {}),
    )
    .await
}

/// Runs `scenario` on an empty cache, and returns what is in it once all disk work has ended.
fn left_after(scenario: impl AsyncFnOnce(&Cache)) -> Vec<PathBuf> {
    let home = TempDir::new().unwrap();
    let cache = Cache::new(home.path(), u64::MAX);
    tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .build()
        .unwrap()
        .block_on(scenario(&cache));
    assert_eq!(
        home.path().read_dir().unwrap().count(),
        1,
        "nothing is written beside the cache"
    );
    cache
        .dir
        .read_dir()
        .unwrap()
        .map(|found| found.unwrap().path())
        .collect()
}

#[test]
fn a_servers_names_never_reach_the_file_system() {
    let left = left_after(async |cache| {
        receive(cache, &file_of(b"right"), &sealed(b"right")[..])
            .await
            .unwrap()
    });
    let [path] = &left[..] else {
        panic!("{left:?}")
    };
    let stem = path.file_stem().unwrap().to_str().unwrap();
    assert!(
        stem.len() == 64 && stem.chars().all(|c| c.is_ascii_hexdigit()),
        "{stem}"
    );
}

#[test]
fn other_content_than_was_listed_is_not_kept() {
    let right = sealed(b"right");
    for reply in [
        &sealed(b"wrong")[..],
        &right[..right.len() - 1],
        &[&right[..], &[0]].concat(),
        &[],
    ] {
        let left = left_after(async |cache| {
            let outcome = receive(cache, &file_of(b"right"), reply).await;
            assert!(
                matches!(outcome, Err(FileError::WrongContent { .. })),
                "{outcome:?}"
            );
        });
        assert!(left.is_empty(), "{left:?}");
    }
}

#[test]
fn an_endless_answer_is_cut_off() {
    let left = left_after(async |cache| {
        let outcome = receive(cache, &file_of(&vec![1; 600_000]), tokio::io::repeat(0)).await;
        assert!(
            matches!(outcome, Err(FileError::WrongContent { .. })),
            "{outcome:?}"
        );
    });
    assert!(left.is_empty(), "{left:?}");
}

#[test]
fn a_cancelled_download_leaves_nothing() {
    let left = left_after(async |cache| {
        let file = file_of(&vec![1; 600_000]);
        let entry = missing(cache, &file).await.pop().unwrap();
        let (_silent_server, rest) = tokio::io::duplex(1);
        let written = tokio::sync::Notify::new();
        let tracker = ProgressTracker::start([file.size].into_iter(), |progress| {
            if progress.done_bytes > 0 {
                assert_eq!(cache.dir.read_dir().unwrap().count(), 1);
                written.notify_one();
            }
        });
        let reply = tokio::io::repeat(0).take(300_000).chain(rest);
        tokio::select! {
            outcome = download::receive(cache, reply, entry, &tracker) => panic!("{outcome:?}"),
            () = written.notified() => {}
        }
    });
    assert!(left.is_empty(), "{left:?}");
}

#[test]
fn a_sound_container_under_another_files_name_is_neither_read_nor_trusted() {
    left_after(async |cache| {
        let file = file_of(b"right");
        let entry = missing(cache, &file).await.pop().unwrap();
        assert!(matches!(
            cache.open(&SECRET, RESOURCE, &file),
            Err(FileError::NotCached { .. })
        ));
        fs::write(entry.location(&cache.dir), sealed(b"wrong")).unwrap();
        assert!(
            cache
                .open(&SECRET, RESOURCE, &file)
                .unwrap()
                .read_to_end(&mut Vec::new())
                .is_err()
        );
        assert_eq!(missing(cache, &file).await.len(), 1);
    });
}

#[test]
fn a_listing_is_held_to_the_limits() {
    let check = |count, size| {
        check_limits(
            &listing(vec![
                FileEntry {
                    size,
                    ..file_of(b"")
                };
                count
            ]),
            16 << 30,
        )
    };
    assert!(check(32, 512 << 20).is_ok() && check(16_384, 1).is_ok());
    assert!(matches!(
        check(1, (512 << 20) + 1),
        Err(FileError::TooLarge { .. })
    ));
    assert!(matches!(
        check(2, u64::MAX),
        Err(FileError::TooLarge { .. })
    ));
    assert!(matches!(
        check(33, 512 << 20),
        Err(FileError::TooMuch { .. })
    ));
    assert!(matches!(check(16_385, 1), Err(FileError::TooMuch { .. })));
}
