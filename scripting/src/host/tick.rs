//! One tick: time moves on, the inputs are handled in order, and the changes leave as a batch.

use whipcord_resources::Difference;
use whipcord_scripting_boundary::{Batch, Command, Input, Level, Response, Tick};

use super::{Channel, Host, JoinRequest, arrivals};
use crate::world::ANY_LASH_HIT;

impl Host {
    pub(crate) fn tick(&self, tick: Tick) -> Batch {
        self.meter.next_tick();
        self.unix_epoch
            .update(|epoch| tick.unix_epoch.unwrap_or(epoch));
        self.input.camera.set(tick.camera);
        self.advance_world(&tick);
        self.give_turns();
        self.fire_timers();
        for input in tick.inputs {
            self.handle_input(input);
            self.run_until_idle();
        }
        self.run_until_idle();
        self.send_join_statuses();
        self.retire_objects();
        if self.running.take_any_stopped() {
            self.engines.collect_garbage();
        }

        self.finish_models();
        self.finish_tapes();
        let wake_at = self.wake_at();
        let watches_areas = self.listens_to("areaEnter") || self.listens_to("areaExit");
        let world = &mut *self.world.borrow_mut();
        let mut batch = Batch::default();
        batch.wake_at = wake_at;
        self.finish_physics(world, &mut batch);
        batch.owners = world.changed_owners(|run| self.running.name_of(run));
        batch.changes = world.take_changes();
        batch.changes.extend(self.access.take_change());
        batch.moves = std::mem::take(&mut world.npcs.moves);
        batch.last_id = world.last_id;
        batch.busy = self.lifecycle.is_busy();
        batch.follows_movement |= world.is_rewinding || (world.has_areas() && watches_areas);
        batch.for_game = self.take_for_game();
        batch.key_labels = self.client.take_key_labels();
        batch.for_runner = self.testing.take_messages();
        batch
    }

    /// When the host next has work, even if no input comes.
    fn wake_at(&self) -> Option<f64> {
        let (rate, lead) = self.npc_steps();
        let due = [
            self.world.borrow().wake_at(),
            self.world.borrow().npcs_wake_at(rate, lead),
            self.models.wake_at(),
            self.timers.wake_at(),
            self.lifecycle.wake_at(),
            self.models.is_waiting().then(|| self.now()),
            self.arrivals.wake_at(),
            self.runtimes_wake_at(),
            self.watches_motion().then(|| self.now()),
        ];
        due.into_iter().flatten().reduce(f64::min)
    }

    fn listens_to(&self, event: &'static str) -> bool {
        self.listeners.count(&Channel::shared(event)) > 0
    }

    /// Whether every tick has work, because a resource follows animations as they play.
    fn watches_motion(&self) -> bool {
        self.world.borrow().characters.len() + self.world.borrow().animated_props.len() > 0
            && (self.hears_timed_events()
                || self.listens_to("playerLashHit")
                || self.listens_to(ANY_LASH_HIT))
    }

    fn hears_timed_events(&self) -> bool {
        [
            "playerAnimationEvent",
            "npcAnimationEvent",
            "propAnimationEvent",
        ]
        .into_iter()
        .any(|event| self.listens_to(event))
    }

    /// How often NPCs step, and how long before each of the server's sends.
    fn npc_steps(&self) -> (f64, f64) {
        let settings = &self.setup.settings;
        (
            settings.send_rate.min(settings.tick_rate).into(),
            1.0 / f64::from(settings.tick_rate),
        )
    }

    fn advance_world(&self, tick: &Tick) {
        let since = self.now();
        let mut world = self.world.borrow_mut();
        world.begin_tick(tick.now);
        world.solid_world.solids.set_floor(!tick.lacks_floor);
        world.view_delays.extend(tick.view_delays.iter().cloned());
        for &(id, epoch, movement) in &tick.moves {
            world.moved(id, epoch, movement);
        }
        world.npcs.most = tick.max_npcs.unwrap_or(world.npcs.most);
        let (rate, lead) = self.npc_steps();
        self.random
            .with_rng(|random| world.move_npcs(rate, lead, random));
        self.advance_physics(&mut world, since);
        world.pass_events(since, self.hears_timed_events());
        let hits = Channel::shared("playerLashHit");
        let mut ways = self
            .listeners
            .editions_on(&hits, Difference::HitsAreRewound);
        if self.listens_to(ANY_LASH_HIT) && !ways.contains(&true) {
            ways.push(true);
        }
        if !ways.is_empty() {
            world.judge_hits(since, self.setup.settings.tick_rate, &ways);
        }
        world.advance();
        drop(world);
        self.settle();
    }

    /// Runs all that can run without waiting for another input.
    fn run_until_idle(&self) {
        self.settle();
        while self.advance_lifecycle() || self.advance_arrivals() || self.deliver_from_server() {}
    }

    /// Tells the engines which players, props and layers are gone, so that they can free them.
    fn retire_objects(&self) {
        let keys = self.world.borrow_mut().retire();
        if keys.is_empty() {
            return;
        }
        self.listeners
            .remove_about(|id| self.world.borrow().record(id).is_none());
        for run in self.running.all() {
            if let Some(engine) = run.engine() {
                self.meter.measure(&run, "tidying", || engine.retire(&keys));
            }
        }
    }

    /// Handles a line of the console that the server doesn't know.
    fn console_line(&self, line: &str) {
        let is_command = self.run_command(None, line.strip_prefix('/').unwrap_or(line));
        if self.listens_to("consoleCommand") {
            self.raise("consoleCommand", &arrivals::command_line(line));
        } else if !is_command {
            let text = match line.split_whitespace().next() {
                Some("grant" | "revoke" | "roles") => "server.json has no \"roles\" yet",
                _ => "that is not a command; type help for the list",
            };
            self.logger.log(Level::Warn, None, text);
        }
    }

    fn handle_input(&self, input: Input) {
        match input {
            Input::Resources(resources) => {
                self.catalog.note_streamed(&resources);
                self.lifecycle.set_resources(resources);
            }
            Input::Command(Command::List) => self.list_resources(),
            Input::Command(Command::Profile) => self.profile(),
            Input::Command(Command::Console(line)) => self.console_line(&line),
            Input::Wake => {}
            Input::Help => self.list_commands(None),
            Input::Choice(player, item, index) => self.choose(player, item, index),
            Input::Permissions(permissions) => self.set_permissions(permissions),
            Input::Bans(bans) => self.access.set_bans(bans),
            Input::Fetched(request) => self.testing.note_fetch(request),
            Input::Command(command) => self.lifecycle.queue(command),
            Input::Connecting {
                connection,
                hello,
                origin,
            } => self.arrivals.add_request(JoinRequest {
                connection,
                hello,
                origin,
            }),
            Input::Adopt {
                connection,
                id,
                nickname,
                origin,
                placement,
                ready,
            } => self.adopt(connection, id, (nickname, origin), placement, ready),
            Input::Loaded(id) => self.arrivals.add_loaded(id),
            Input::Left(connection) => self.left(connection),
            Input::Chat(id, text) => {
                self.world.borrow_mut().heard_from(id);
                self.chat(id, &text);
            }
            Input::Speeding(id, speed) => self.speeding(id, speed),
            Input::Blocked(id, position) => self.blocked(id, position),
            Input::FellOut(id) => self.fell_out(id),
            Input::Measure => self.report_usage(),
            Input::ClientEvent(id, name, payload) => {
                self.world.borrow_mut().heard_from(id);
                self.client_event(id, name, &payload);
            }
            Input::Done(number, result) => self.request_done(number, result, false),
            Input::Redirected(number, response) => {
                self.request_done(number, Ok(Response::Http(response)), true)
            }
            Input::Client(input) => self.handle_client_input(input),
            Input::Test(input) => self.handle_test_input(input),
            other => debug_assert!(false, "the host has no arm for {other:?}"),
        }
    }
}
