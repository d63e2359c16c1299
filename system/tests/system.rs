//! Files and child processes behave alike on every system. The children are this program, with a variable set.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Command, Stdio};
use std::time::Duration;

use whipcord_system::{ProcessGroup, Usage, files};

#[test]
fn a_file_that_is_open_is_replaced_and_its_reader_keeps_the_old_one() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("bans.json");
    fs::write(&path, "old").unwrap();
    let reader = File::open(&path).unwrap();
    let mut draft = tempfile::NamedTempFile::new_in(&folder).unwrap();
    draft.write_all(b"new").unwrap();
    files::replace(draft, &path).unwrap();
    assert_eq!(fs::read_to_string(&path).unwrap(), "new");
    assert_eq!(io::read_to_string(reader).unwrap(), "old");
}

#[test]
fn a_replacement_that_fails_leaves_no_draft() {
    let folder = tempfile::tempdir().unwrap();
    let draft = tempfile::NamedTempFile::new_in(&folder).unwrap();
    assert!(files::replace(draft, &folder.path().join("missing/bans.json")).is_err());
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn a_private_file_is_closed_to_others_and_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("server.key");
    files::create_private(&path)
        .unwrap()
        .write_all(b"key")
        .unwrap();
    let refused = files::create_private(&path).unwrap_err();
    assert_eq!(refused.kind(), io::ErrorKind::AlreadyExists);
    assert_eq!(fs::read(&path).unwrap(), b"key");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777,
        0o600
    );
    #[cfg(windows)]
    {
        use windows_permissions::constants::{SeObjectType, SecurityInformation};
        use windows_permissions::wrappers;
        let descriptor = wrappers::GetNamedSecurityInfo(
            &path,
            SeObjectType::SE_FILE_OBJECT,
            SecurityInformation::Dacl,
        )
        .unwrap();
        let list = descriptor.dacl().unwrap();
        let user = windows_permissions::utilities::current_process_sid()
            .unwrap()
            .to_string();
        assert_ne!(list.len(), 0);
        for index in 0..list.len() {
            let admitted = list.get_ace(index).unwrap().sid().unwrap().to_string();
            // The other two are the system and the administrators.
            assert!(
                [&user, "S-1-5-18", "S-1-5-32-544"].contains(&admitted.as_str()),
                "{admitted}"
            );
        }
    }
}

/// Runs the test `name` again, as a child that plays this role.
fn child(name: &str, role: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args(["--exact", name, "--nocapture"])
        .env("ROLE", role);
    command
}

#[test]
fn usage_counts_the_time_and_the_memory_that_a_process_takes() {
    let usage = || Usage::of(std::process::id()).unwrap();
    let (before, held) = (usage(), vec![1_u8; 64 << 20]);
    let began = std::time::Instant::now();
    while usage().time < before.time + Duration::from_millis(200) {
        assert!(
            began.elapsed() < Duration::from_secs(60),
            "the time stands still"
        );
    }
    // Every core together can't have given it more than this.
    let cores = std::thread::available_parallelism().unwrap().get() as u32;
    assert!(began.elapsed() * cores > Duration::from_millis(150));
    let grown = usage().bytes - before.bytes;
    assert!((60 << 20..80 << 20).contains(&grown), "{grown}");
    drop(std::hint::black_box(held));
}

#[test]
fn a_group_ends_with_its_owner_even_if_that_is_killed() {
    const NAME: &str = "a_group_ends_with_its_owner_even_if_that_is_killed";
    match std::env::var("ROLE").as_deref() {
        Ok("owner") => {
            let group = ProcessGroup::new().unwrap();
            let mut member = group.spawn(&mut child(NAME, "member")).unwrap();
            println!("\nready");
            member.wait().unwrap();
        }
        Ok(_) => {
            println!("\nready");
            std::thread::sleep(Duration::from_secs(60));
            println!("survived");
        }
        Err(_) => {
            let mut owner = child(NAME, "owner").stdout(Stdio::piped()).spawn().unwrap();
            let mut output = BufReader::new(owner.stdout.take().unwrap());
            let ready = output
                .by_ref()
                .lines()
                .map(Result::unwrap)
                .filter(|line| line == "ready");
            assert_eq!(ready.take(2).count(), 2);
            owner.kill().unwrap();
            owner.wait().unwrap();
            // The member shares this pipe, so it closes only once both have ended.
            assert!(!io::read_to_string(output).unwrap().contains("survived"));
        }
    }
}
