//! Everyone is in step with the server's clock. These run in virtual time, so they measure no
//! machine.

use whipcord_harness::{ClientId, LinkConditions};
use whipcord_protocol::Hello;

use crate::stage::Stage;

fn estimate(stage: &mut Stage, client: ClientId) -> f64 {
    stage.act(client, |session, now| session.clock().server_time(now))
}

fn percentile_99(mut errors: Vec<f64>) -> f64 {
    errors.sort_by(f64::total_cmp);
    errors[errors.len() * 99 / 100]
}

/// How far apart two clients show one animation: one on loopback, and one on `link` who joins 10 s
/// later.
fn disagreements(link: LinkConditions, seed: u64) -> Vec<f64> {
    let mut stage = Stage::with(&[], seed);
    let near = stage.enter("near");
    stage.js("Animations.define('x', { keys: [{ time: 0, pose: {} }, { time: 60, pose: {} }] }); named('near').playAnimation('x')");
    stage.advance(10.0);
    let far = stage.connect(Hello::new("far"), link);
    stage.advance(5.0);
    let time =
        |stage: &mut Stage, client| stage.seen(client, near).animation.as_ref().unwrap().time;
    let sample = |_| {
        stage.advance(0.25);
        (time(&mut stage, near) - time(&mut stage, far)).abs()
    };
    (0..100).map(sample).collect()
}

#[test]
fn two_clients_show_the_same_moment_of_an_animation() {
    for (name, link, limit) in [
        ("average", LinkConditions::AVERAGE, 0.005),
        ("poor", LinkConditions::POOR, 0.015),
    ] {
        let worst = percentile_99((0..40).flat_map(|seed| disagreements(link, seed)).collect());
        println!("{name}: {:.2} ms at the 99th percentile", worst * 1000.0);
        assert!(worst < limit, "{name}: {worst}");
    }
}

#[test]
fn clocks_100_ppm_apart_do_not_drift_in_an_hour_and_never_step_back() {
    for drift in [100e-6, -100e-6] {
        let mut stage = Stage::new();
        let client = stage.connect(Hello::new("a"), LinkConditions::AVERAGE);
        stage.client_mut(client).drift = drift;
        stage.advance(5.0);
        let (mut last, mut errors) = (0.0, Vec::new());
        for _ in 0..3600 * 4 {
            stage.advance(0.25);
            let time = estimate(&mut stage, client);
            assert!(time > last);
            errors.push((time - stage.now()).abs());
            last = time;
        }
        let [first, last] = [&errors[..2400], &errors[errors.len() - 2400..]]
            .map(|errors| percentile_99(errors.to_vec()));
        println!(
            "{drift:+}: {:.2} ms in the first ten minutes, {:.2} ms in the last",
            first * 1000.0,
            last * 1000.0
        );
        assert!(
            percentile_99(errors) < 0.005 && last < 0.002,
            "{first} {last}"
        );
    }
}

#[test]
fn the_estimate_never_steps_back_while_it_settles_or_when_the_route_changes() {
    for seed in 0..10 {
        let mut stage = Stage::with(&[], seed);
        let (client, mut last) = (stage.connect(Hello::new("a"), LinkConditions::POOR), 0.0);
        for step in 0..8000 {
            if step == 4000 {
                stage.client_mut(client).link = LinkConditions::GOOD;
            }
            stage.advance(0.002);
            let time = estimate(&mut stage, client);
            assert!(time >= last, "seed {seed}, step {step}");
            last = time;
        }
        assert!((last - stage.now()).abs() < 0.005);
    }
}

#[test]
fn a_clock_that_jumps_is_followed_without_stepping_back() {
    for jump in [30.0, -2.0] {
        let (mut clock, mut last) = (whipcord_client_sync::Clock::default(), 0.0);
        let server = |local: f64| 1000.0 + local + if local > 20.0 { jump } else { 0.0 };
        for local in (0..4000).map(|step| f64::from(step) * 0.01) {
            if let Some(number) = clock.ping(local) {
                clock.pong(local + 0.004, number, server(local + 0.002));
            }
            assert!(clock.server_time(local + 0.005) >= last);
            last = clock.server_time(local + 0.005);
        }
        assert!((clock.server_time(40.0) - server(40.0)).abs() < 0.001);
    }
}
