//! The console's `resources` and `profile`, and the figures for metrics.

use whipcord_scripting_boundary::{Level, Notice, ResourceUsage, table};

use super::Host;

impl Host {
    pub(super) fn list_resources(&self) {
        let (runs, registry) = (self.running.all(), self.lifecycle.registry());
        let running = runs.iter().map(|run| (&run.resource, "running"));
        let stopped = registry
            .all()
            .iter()
            .filter(|resource| self.running.get(&resource.name).is_none());
        let rows = running
            .chain(stopped.map(|resource| (resource, "stopped")))
            .map(|(resource, state)| {
                let language = match (resource.runtime, &resource.server) {
                    (Some(runtime), _) => runtime.to_string(),
                    (_, Some(scripts)) => scripts.language.to_string(),
                    _ => "none".into(),
                };
                vec![resource.name.clone(), state.into(), language]
            });
        self.logger.log(
            Level::Info,
            None,
            &table(&["resource", "state", "server scripts"], rows.collect()),
        );
    }

    pub(super) fn report_usage(&self) {
        let usage = |run: &std::rc::Rc<super::Run>| {
            let (name, usage) = (run.name().to_owned(), run.usage.borrow());
            ResourceUsage {
                name,
                time: usage.total,
                calls: usage.calls,
                memory_bytes: run.memory(),
            }
        };
        self.logger.notify(Notice::Usage(
            self.running.all().iter().map(usage).collect(),
        ));
    }

    pub(super) fn profile(&self) {
        self.engines.collect_garbage();
        let mut runs = self.running.all();
        runs.sort_by_key(|run| std::cmp::Reverse(run.usage.borrow().total));
        let rows = runs.iter().map(|run| {
            let usage = run.usage.borrow();
            let (slowest, handler) = &usage.slowest;
            vec![
                run.name().to_owned(),
                format!("{:.1} ms", usage.total.as_secs_f64() * 1000.0),
                usage.calls.to_string(),
                format!("{:.2} MiB", run.memory() as f64 / f64::from(1 << 20)),
                if handler.is_empty() {
                    "-".into()
                } else {
                    format!("{:.2} ms in {handler}", slowest.as_secs_f64() * 1000.0)
                },
            ]
        });
        self.logger.log(
            Level::Info,
            None,
            &table(
                &["resource", "time", "calls", "memory", "slowest handler"],
                rows.collect(),
            ),
        );
    }
}
