//! What the store offers, and what it does when files change under it.

use std::fs::{self, File};
use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use tempfile::TempDir;
use whipcord_resources::sealed::Refusal;
use whipcord_resources::{ClientFile, ErrorBehavior};

use super::upload::Upload;
use super::*;

const SECRET: [u8; 32] = [3; 32];

/// A resource that gives `source` to clients under each of `paths`.
fn resource(name: &str, source: &Path, paths: impl IntoIterator<Item = String>) -> Resource {
    Resource {
        name: name.into(),
        dir: PathBuf::new(),
        autostart: true,
        server: None,
        client: None,
        exports: Vec::new(),
        requires: Vec::new(),
        error_behavior: ErrorBehavior::Stop,
        client_files: paths
            .into_iter()
            .map(|path| ClientFile {
                path,
                source: source.into(),
                size: 0,
            })
            .collect(),
    }
}

struct Scene {
    store: FileStore,
    path: PathBuf,
    _dir: TempDir,
}

impl Scene {
    fn with_file(content: &[u8]) -> Self {
        let dir = TempDir::new().unwrap();
        let path = dir.path().join("a.bin");
        fs::write(&path, content).unwrap();
        Self {
            store: FileStore::new(SECRET),
            path,
            _dir: dir,
        }
    }

    fn publish(&self) -> (Vec<FileEntry>, Vec<String>) {
        self.store
            .publish(&resource("whips", &self.path, ["a.bin".into()]))
    }

    fn open(&self, content: &[u8]) -> Result<Box<Upload>, Refusal> {
        let id = FileId::new(&SECRET, "whips", blake3::hash(content).as_bytes());
        Upload::open(&SECRET, &self.store.open_files, self.store.offer(id)?)
    }
}

#[test]
fn only_the_newest_files_of_a_running_resource_are_offered() {
    let scene = Scene::with_file(b"one");
    assert_eq!(scene.open(b"one").err(), Some(Refusal::Withdrawn));
    scene.publish();
    assert_eq!(scene.open(b"one").err(), None);
    fs::write(&scene.path, "two").unwrap();
    let entry = FileEntry {
        path: "a.bin".into(),
        size: 3,
        hash: blake3::hash(b"two").into(),
    };
    assert_eq!(scene.publish(), (vec![entry], vec![]));
    assert_eq!(
        (scene.open(b"one").err(), scene.open(b"two").err()),
        (Some(Refusal::Withdrawn), None)
    );
    scene.store.withdraw("whips");
    assert_eq!(scene.open(b"two").err(), Some(Refusal::Withdrawn));
}

#[test]
fn a_changed_file_is_refused_before_a_byte_is_sent_until_it_is_changed_back() {
    let scene = Scene::with_file(b"one");
    scene.publish();
    let date = scene.path.metadata().unwrap().modified().unwrap();
    fs::write(&scene.path, "two").unwrap();
    if cfg!(unix) {
        File::open(&scene.path).unwrap().set_modified(date).unwrap();
    }
    assert_eq!(scene.open(b"one").err(), Some(Refusal::Changed));
    fs::remove_file(&scene.path).unwrap();
    assert_eq!(scene.open(b"one").err(), Some(Refusal::Changed));
    fs::write(&scene.path, "one").unwrap();
    assert_eq!(scene.open(b"one").err(), None);
}

#[test]
fn a_file_written_to_during_its_upload_is_refused() {
    let content = vec![1; 200_000];
    let scene = Scene::with_file(&content);
    scene.publish();
    let upload = scene.open(&content).unwrap().next_batch().unwrap();
    let mut file = File::options().write(true).open(&scene.path).unwrap();
    file.seek(SeekFrom::End(-1)).unwrap();
    file.write_all(&[2]).unwrap();
    assert_eq!(upload.next_batch().err(), Some(Refusal::Changed));
}

#[test]
fn a_file_that_grew_too_large_or_vanished_since_the_scan_is_left_out() {
    let scene = Scene::with_file(b"");
    File::create(&scene.path)
        .unwrap()
        .set_len((512 << 20) + 1)
        .unwrap();
    assert_eq!(
        scene.publish(),
        (
            vec![],
            vec!["clients won't get 'a.bin': it is larger than 512 MiB; split it".into()]
        )
    );
    fs::remove_file(&scene.path).unwrap();
    assert_eq!(
        scene.publish(),
        (
            vec![],
            vec!["clients won't get 'a.bin': it is no longer a file".into()]
        )
    );
}

#[test]
fn resources_share_one_allowance_that_keeps_the_listing_small() {
    let scene = Scene::with_file(b"x");
    let publish = |name, count, width| {
        scene.store.publish(&resource(
            name,
            &scene.path,
            (0..count).map(|number| format!("{number:0width$}")),
        ))
    };
    let (first, _) = publish("first", 16_380, 64);
    assert!(whipcord_protocol::encode(&first).len() < 2 << 20);
    let (second, messages) = publish("second", 10, 1);
    assert_eq!((first.len(), second.len(), messages.len()), (16_380, 4, 1));
    assert!(
        messages[0].starts_with("clients won't get '4' and 5 more: "),
        "{messages:?}"
    );
    scene.store.withdraw("first");
    assert_eq!(publish("second", 1025, 1024).0.len(), 1024);
}
