//! What a resource's own tests have, beside the server's API.

use glam::DVec2;
use whipcord_protocol::ranges::{self, Range};
use whipcord_protocol::read::{self, Reader};
use whipcord_protocol::{Id, MAX_SPEED, Result, Value};

use super::table::handle_id;
use super::{Call, Group};
use crate::handle::Handle;
use crate::host::{Function, Host};
use crate::{ClientStep, Command, ForRunner, HttpResponse, TestLink, TestStep};

pub(super) const LINKS: &[(&str, TestLink)] = &[
    ("loopback", TestLink::Loopback),
    ("good", TestLink::Good),
    ("average", TestLink::Average),
    ("poor", TestLink::Poor),
];
const ADVANCE_SECONDS: Range = Range::new(0.0, 86_400.0);
const WATCH_SECONDS: Range = Range::new(0.0, 60.0);
pub(super) const STATUS: Range = Range::whole(200.0, 599.0);

/// One of a test's clients: the runner's number for it, and its player.
struct TestClient(usize, Value);

impl Call<'_> {
    fn step(&self, step: TestStep) -> Result<Value> {
        self.host.take_step(self.run, step, |_, answer| answer)
    }

    fn client_step(&self, step: ClientStep) -> Result<Value> {
        self.step(TestStep::Client(self.data::<TestClient>().0, step))
    }

    fn command(&self, command: fn(String) -> Command) -> Result<Value> {
        let name = self
            .optional(0, Reader::string)?
            .map_or_else(|| self.host.testing.storage_name(self.run), String::from);
        self.step(TestStep::Command(command(name)))
    }

    fn tell_runner(&self, message: ForRunner) -> Result<Value> {
        self.host.testing.tell_runner(message);
        Ok(Value::Undefined)
    }
}

pub(super) fn groups() -> [Group; 3] {
    let global = Group::namespace("", "").function(
        "test(name: string, body: (t: TestContext) => any): void",
        "Declares a test. Each runs on a fresh server, with empty storage and no network.",
        |call| {
            call.host
                .testing
                .declare(call.run, call.name(0)?, Function::read(&call.arg(1))?)
                .map(Value::from)
        },
    );
    [global, super::assertions::calls(context()), client()]
}

fn context() -> Group {
    Group::unnamed_class(
        "TestContext",
        "What a test's function gets. Time moves only in the calls that give a promise: wait for each.",
    )
    .method(
        "join(nickname: string, options?: JoinOptions): Promise<TestClient>",
        "Brings a player in, and waits until they are ready. It rejects with the reason if they are refused.",
        join,
    )
    .method("advance(seconds: number): Promise<void>", "Moves the clock on by up to a day.", |call| {
        call.step(TestStep::Advance(call.arg(0).number(ADVANCE_SECONDS)?))
    })
    .method(
        "restart(resource?: string): Promise<void>",
        "Restarts a resource: the one under test, unless another is named.",
        |call| call.command(|name| Command::Restart(vec![name])),
    )
    .method("stop(resource?: string): Promise<void>", "Stops one.", |call| call.command(Command::Stop))
    .method("start(resource?: string): Promise<void>", "Starts one.", |call| {
        call.command(|name| Command::Start(vec![name]))
    })
    .method("console(line: string): Promise<void>", "Raises `consoleCommand`.", |call| {
        call.step(TestStep::Command(Command::Console(call.arg(0).string()?.into())))
    })
    .method("log(): Promise<string[]>", "The server's log so far, each line as `[resource] text`.", |call| {
        call.step(TestStep::Log)
    })
    .method(
        "stubFetch(url: string, response: StubResponse): void",
        "Sets what `fetch` gets from exactly this address. Any other fails.",
        stub_fetch,
    )
    .method(
        "expectError(text: string): void",
        "Allows scripts' uncaught errors that contain the text, and requires one. Any other fails the test.",
        |call| call.tell_runner(ForRunner::ExpectError(call.arg(0).string()?.into())),
    )
}

fn client() -> Group {
    Group::unnamed_class(
        "TestClient",
        "A test's client. What it does resolves once the server has had it, and every client has had the result.",
    )
    .getter("player: Player", "Its player on the server.", |call| Ok(call.data::<TestClient>().1.clone()))
    .method(
        "say(text: string): Promise<void>",
        "Sends a line of chat. One that starts with `/` is a command.",
        |call| call.client_step(ClientStep::Say(call.arg(0).text(ranges::CHAT_BYTES)?.into())),
    )
    .method(
        "emit(name: string, payload?: any): Promise<void>",
        "Sends an event to the `fromClient` handlers.",
        |call| call.client_step(ClientStep::Emit(call.name(0)?.into(), call.arg(1).json()?)),
    )
    .method("walk(x: number, y: number): Promise<void>", "Keeps walking at this velocity in m/s. Zero stops.", |call| {
        let part = |index| call.arg(index).number(Range::new(-MAX_SPEED, MAX_SPEED));
        call.client_step(ClientStep::Walk(DVec2::new(part(0)?, part(1)?)))
    })
    .method("moveTo(position: Vector3): Promise<void>", "Reports standing there, which a lock overrules.", |call| {
        call.client_step(ClientStep::MoveTo(read::position(&call.arg(0))?))
    })
    .method("press(key: string): Promise<void>", "Presses a key, for its client scripts.", |call| {
        call.client_step(ClientStep::Press(super::client::key(&call.arg(0))?))
    })
    .method("leave(): Promise<void>", "Disconnects.", |call| call.client_step(ClientStep::Leave))
    .method(
        "sees(player: Player): Promise<SeenPlayer>",
        "How it shows a player now. It rejects if they are not in its view.",
        |call| call.client_step(ClientStep::Sees(handle_id(&call.arg(0), "Player")?)),
    )
    .method("view(): Promise<View>", "All that it shows now, and all that it has been sent.", |call| {
        call.client_step(ClientStep::View)
    })
    .method(
        "watch(seconds: number): Promise<Frame[]>",
        "Moves the clock on by up to a minute, and gives what it shows 60 times a second.",
        |call| call.client_step(ClientStep::Watch(call.arg(0).number(WATCH_SECONDS)?)),
    )
}

fn join(call: &Call) -> Result<Value> {
    let nickname = call.arg(0).string()?.to_owned();
    let options = call.optional(1, |options| {
        let options = options.as_options();
        let fields = options.object(["link", "token"])?;
        Ok((
            fields.word("link", LINKS)?,
            fields.optional("token", Reader::string)?.map(String::from),
        ))
    })?;
    let (link, token) = options.unwrap_or_default();
    call.host.take_step(
        call.run,
        TestStep::Join {
            nickname,
            link: link.unwrap_or_default(),
            token,
        },
        joined,
    )
}

fn joined(host: &Host, answer: Value) -> Value {
    match answer.items() {
        Some(&[Value::Number(client), Value::Number(player)]) => Handle::carrying(
            "TestClient",
            TestClient(
                client as usize,
                host.world.borrow().players.value(player as Id),
            ),
        ),
        _ => Value::Null,
    }
}

fn stub_fetch(call: &Call) -> Result<Value> {
    let (url, options) = (
        super::url::read_url(&call.arg(0), None)?.into(),
        call.arg(1).as_options(),
    );
    let fields = options.object(["status", "body"])?;
    let status = fields
        .number("status", STATUS)?
        .map_or(200, |status| status as u16);
    let body = fields.optional("body", |body| {
        body.string().map(String::from).or_else(|_| body.json())
    })?;
    let body = body.unwrap_or_default().into_bytes();
    call.tell_runner(ForRunner::Stub(HttpResponse {
        status,
        status_text: String::new(),
        url,
        headers: Vec::new(),
        body,
    }))
}
