//! The scripter's loop, through the real binary.

use std::path::Path;
use std::time::Instant;

use crate::support::whipcord;
use crate::{percentile, report};

const RUNS: usize = 9;

fn run(dir: &Path, arguments: &[&str]) {
    let output = whipcord()
        .current_dir(dir)
        .args(arguments)
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
}

/// The median time of some commands, each time in a new folder that `prepare` has filled.
fn median_seconds(prepare: impl Fn(&Path), commands: &[&[&str]]) -> f64 {
    let time = |_| {
        let folder = tempfile::tempdir().unwrap();
        prepare(folder.path());
        let started = Instant::now();
        commands
            .iter()
            .for_each(|command| run(folder.path(), command));
        started.elapsed().as_secs_f64()
    };
    percentile(&mut (0..RUNS).map(time).collect::<Vec<_>>(), 0.5)
}

/// `new`, `check` and `test` together, and a test in which two players swing whips for ten minutes.
pub fn scripter() {
    let js = "test('long', async (t) => {
        const [ada, bo] = [await t.join('Ada'), await t.join('Bo', { link: 'average' })];
        await bo.walk(0.1, 0);
        for (let turn = 0; turn < 60; turn++) { await ada.say('/crack'); await t.advance(10); }
        t.ok((await bo.view()).serverTime > 600 && (await bo.sees(ada.player)).lash);
    })";
    let lua = "test('long', function(t)
        local ada, bo = t:join('Ada'):await(), t:join('Bo', { link = 'average' }):await()
        bo:walk(0.1, 0):await()
        for _ = 1, 60 do ada:say('/crack'):await() t:advance(10):await() end
        t:ok(bo:view():await().serverTime > 600 and bo:sees(ada.player):await().lash)
    end)";
    for (language, new, long) in [
        ("js", &["new", "whip"][..], js),
        ("lua", &["new", "whip", "--lua"], lua),
    ] {
        let seconds = median_seconds(|_| {}, &[new, &["check", "whip"], &["test", "whip"]]);
        report(
            &format!("{language}: new, check and test"),
            seconds,
            "s",
            1.0,
        );
        let prepare = |dir: &Path| {
            run(dir, new);
            std::fs::write(dir.join(format!("whip/server.test.{language}")), long).unwrap();
        };
        report(
            &format!("{language}: ten virtual minutes"),
            median_seconds(prepare, &[&["test", "whip"]]),
            "s",
            2.0,
        );
    }
}
