//! Runs one test, from starting its server to reporting its result.

use whipcord_resources::{ErrorBehavior, LoadedResource, Resource, Script, Scripts, read_text};
use whipcord_scripting_boundary::{Fault, ForRunner, Input, Level, LogLine, TestInput};

use super::{Options, TestFile};
use crate::{ClientId, Finding, Harness, Subject};

/// How long a test may wait for something other than a step, such as a timer of its own.
const IDLE_SECONDS: f64 = 60.0;
/// The name of the resource that a test file runs as.
const OWN_NAME: &str = "(test)";

/// The failures, and what scripts printed.
pub(super) type Verdict = (Vec<Finding>, Vec<LogLine>);

pub(super) struct Run<'a> {
    pub(super) harness: Harness,
    pub(super) options: &'a Options,
    pub(super) clients: Vec<ClientId>,
    /// The server's resources, and the test file.
    resources: Vec<LoadedResource>,
    /// Each test's name and source location.
    declared: Vec<(String, Option<String>)>,
    /// The errors that the test expects, and whether each has come.
    expected: Vec<(String, bool)>,
}

impl<'a> Run<'a> {
    /// Starts the server, and runs the file so that it declares its tests.
    pub(super) fn load(
        subject: &Subject,
        file: &TestFile,
        options: &'a Options,
    ) -> Result<Self, Verdict> {
        let source = read_text(&file.path())
            .map_err(|problem| (vec![Finding::from(&problem)], Vec::new()))?;
        let folder = file.resource.as_ref().map_or_else(
            || subject.folder.clone(),
            |resource| subject.starting([resource]),
        );
        let mut harness = Harness::serve(folder, options.seed)
            .map_err(|error| (Finding::of_failure(error, &subject.folder.root), Vec::new()))?;
        harness.finish_starting();
        let own = Resource {
            name: OWN_NAME.into(),
            dir: file.home.clone(),
            autostart: false,
            server: Some(Scripts {
                language: file.language,
                files: vec![Script {
                    path: file.relative.clone(),
                    source,
                }],
            }),
            client: None,
            exports: Vec::new(),
            requires: Vec::new(),
            error_behavior: ErrorBehavior::Continue,
            client_files: Vec::new(),
        };
        let settings = &harness.folder.extra_settings;
        let mut listed = LoadedResource::new(own.clone(), settings.edition);
        listed.is_trusted = settings.trusts(OWN_NAME);
        let resources = harness.resources.iter().cloned().chain([listed]).collect();
        let mut run = Self {
            harness,
            options,
            clients: Vec::new(),
            resources,
            declared: Vec::new(),
            expected: Vec::new(),
        };
        run.check_errors()?;
        let subject = file
            .resource
            .as_ref()
            .map_or(OWN_NAME, |resource| &resource.name);
        // The host finds the file's edition in this list.
        let listed = Input::Resources(run.resources.clone());
        run.harness.send_input(listed);
        run.harness
            .send_input(Input::Test(TestInput::Load(Box::new(own), subject.into())));
        // The file may have a top-level `await`.
        run.harness.finish_starting();
        run.check_errors()?;
        while let Some(ForRunner::Declared(name, place)) = run.harness.for_runner.pop_front() {
            run.declared.push((name, place));
        }
        if run.declared.is_empty() {
            return Err(run.verdict(vec![Finding::error(
                &file.path(),
                "this file declares no test; call test(name, function)",
            )]));
        }
        Ok(run)
    }

    pub(super) fn names(&self) -> Vec<String> {
        self.declared.iter().map(|(name, _)| name.clone()).collect()
    }

    pub(super) fn test(mut self, index: usize) -> Verdict {
        let place = self
            .declared
            .get(index)
            .and_then(|(_, place)| place.clone());
        let own = |message| Fault {
            level: Level::Error,
            resource: OWN_NAME.into(),
            message,
            trace: Vec::from_iter(place.clone()),
        };
        self.harness
            .send_input(Input::Test(TestInput::Begin(index)));
        let mut idle_since = self.harness.now();
        let fault = loop {
            let message = self.harness.for_runner.pop_front();
            if let Some(ForRunner::ExpectError(text)) = message {
                self.expected.push((text, false));
                continue;
            }
            // Script errors are reported first, because an assertion that fails after one is
            // usually caused by it.
            if let Err(verdict) = self.check_errors() {
                return verdict;
            }
            match message {
                Some(ForRunner::Step(step)) => {
                    let answer = self.perform(step).map(|json| json.to_string());
                    self.harness
                        .send_input(Input::Test(TestInput::Answer(answer)));
                    idle_since = self.harness.now();
                }
                Some(ForRunner::Ended(Some(fault))) => {
                    let trace = if fault.trace.is_empty() {
                        Vec::from_iter(place.clone())
                    } else {
                        fault.trace
                    };
                    break Some(Fault {
                        trace,
                        ..own(fault.message)
                    });
                }
                Some(ForRunner::Ended(None)) => {
                    let missing = self.expected.iter().find(|(_, has_come)| !has_come);
                    break missing.map(|(text, _)| {
                        own(format!(
                            "expected a script's error with '{text}', and none came"
                        ))
                    });
                }
                Some(_) => {}
                None if self.harness.now() < idle_since + IDLE_SECONDS => self.harness.wait(0.01),
                None => {
                    break Some(own(format!(
                        "the test has waited {IDLE_SECONDS} s for something that doesn't happen"
                    )));
                }
            }
        };
        self.verdict(Vec::from_iter(
            fault.map(|fault| Finding::of_fault(fault, &self.resources)),
        ))
    }

    fn check_errors(&mut self) -> Result<(), Verdict> {
        let (faults, mut failures) = (
            std::mem::take(&mut self.harness.script_log.borrow_mut().faults),
            Vec::new(),
        );
        for fault in faults
            .into_iter()
            .filter(|fault| fault.level == Level::Error)
        {
            match self
                .expected
                .iter_mut()
                .find(|(text, _)| fault.message.contains(text.as_str()))
            {
                Some((_, has_come)) => *has_come = true,
                None => failures.extend(
                    Some(Finding::of_fault(fault, &self.resources))
                        .filter(|new| !failures.contains(new)),
                ),
            }
        }
        if failures.is_empty() {
            Ok(())
        } else {
            Err(self.verdict(failures))
        }
    }

    fn verdict(&mut self, failures: Vec<Finding>) -> Verdict {
        (
            failures,
            self.harness
                .take_log()
                .into_iter()
                .filter(|line| line.resource.is_some())
                .collect(),
        )
    }
}
