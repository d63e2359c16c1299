//! Key files: made once, read however an editor saved them, and never replaced.

use whipcord_resources::private_file::{KeyFileError, read_or_create_key};

use crate::support::Site;

const HEADER: &str = "test key, format 1";

#[test]
fn threads_that_start_together_all_get_the_stored_key() {
    let site = Site::empty();
    let path = &site.path("data/a.key");
    let keys = std::thread::scope(|scope| {
        ["a", "b", "c", "d", "e", "f"]
            .map(|key| scope.spawn(move || read_or_create_key(path, HEADER, key).unwrap()))
            .map(|thread| thread.join().unwrap())
    });
    let stored = std::fs::read_to_string(path).unwrap();
    for key in keys {
        assert_eq!(stored, format!("test key, format 1\n{key}"));
    }
}

#[test]
fn a_key_that_was_saved_on_windows_still_opens() {
    let site = Site::empty().file("a.key", "\u{feff}test key, format 1\r\nold\r\n");
    assert_eq!(
        read_or_create_key(&site.path("a.key"), HEADER, "new").unwrap(),
        "old\n"
    );
}

#[test]
fn a_file_with_another_header_is_refused_and_left_as_it_is() {
    for content in ["", "test key, format 10\nold", "old"] {
        let site = Site::empty().file("a.key", content);
        let result = read_or_create_key(&site.path("a.key"), HEADER, "new");
        assert!(
            matches!(result, Err(KeyFileError::WrongHeader)),
            "{result:?}"
        );
        assert_eq!(
            std::fs::read_to_string(site.path("a.key")).unwrap(),
            content
        );
    }
}
