//! What a resource's own tests have, beside the server's API.

use glam::DVec2;
use whipcord_entities::ranges::Range;
use whipcord_entities::{Id, MAX_SPEED};
use whipcord_scripting_boundary::{
    ClientStep, Command, ForRunner, HttpRequest, HttpResponse, TestAction, TestLink, TestStep,
};
use whipcord_scripting_values::read::Reader;
use whipcord_scripting_values::{Result, Value};

use super::commands::Permission;
use super::params::{JsonPayload, KeyName, Line, Name, PlayerId, Position};
use super::players::Player;
use super::table::{Call, List, Options, Output, Param, PromiseOf, Type, api};
use super::url::AbsoluteUrl;
use crate::handle::Handle;
use crate::host::{Function, Host};

/// A step of a test, which resolves when the runner has taken it.
type Step<T = ()> = Result<PromiseOf<T>>;

pub(super) struct Globals;

#[api(namespace = "")]
impl Globals {
    /// Declares a test. Each runs on a fresh server, with empty storage and no network.
    fn test(call: &Call, name: Name, body: TestBody) -> Result<()> {
        call.host.testing.declare(call.run, name.0, body.0)
    }
}

pub(super) struct TestContext;

/// What a test's function gets. Time moves only in the calls that return a promise, so wait for
/// each.
#[api(unnamed_class = "TestContext")]
impl TestContext {
    /// Brings a player in, and waits until they are ready. It rejects with the reason if they are
    /// refused.
    #[method]
    fn join(call: &Call, nickname: String, options: Option<JoinOptions>) -> Step<TestClient> {
        let JoinOptions { link, token } = options.unwrap_or_default();
        let step = TestStep::Join {
            nickname,
            link: link.0,
            token,
        };
        Ok(PromiseOf::new(call.host.take_step(call.run, step, joined)?))
    }

    /// Moves the clock on by up to a day.
    #[method]
    fn advance(call: &Call, seconds: AdvanceSeconds) -> Step {
        step(call, TestStep::Advance(seconds.0))
    }

    /// Restarts the resource under test, or the one that is named.
    #[method]
    fn restart(call: &Call, resource: Option<String>) -> Step {
        command(call, resource, |name| Command::Restart(vec![name]))
    }

    /// Stops the resource under test, or the one that is named.
    #[method]
    fn stop(call: &Call, resource: Option<String>) -> Step {
        command(call, resource, Command::Stop)
    }

    /// Starts the resource under test, or the one that is named.
    #[method]
    fn start(call: &Call, resource: Option<String>) -> Step {
        command(call, resource, |name| Command::Start(vec![name]))
    }

    /// Runs one of the scripts' commands as the console does, and raises `consoleCommand`.
    #[method]
    fn console(call: &Call, line: String) -> Step {
        step(call, TestStep::Command(Command::Console(line)))
    }

    /// The server's log so far, each line as `[resource] text`.
    #[method]
    fn log(call: &Call) -> Step<List<String>> {
        step(call, TestStep::Log)
    }

    /// Sets what `fetch` gets from exactly this address. A `fetch` of any other address fails.
    #[method]
    fn stub_fetch(call: &Call, url: AbsoluteUrl, response: StubResponse) {
        let response = HttpResponse {
            status: response.status.0 as u16,
            status_text: String::new(),
            url: url.0.into(),
            headers: Vec::new(),
            body: response.body.map_or_else(Vec::new, |body| body.0.into()),
        };
        call.host.testing.tell_runner(ForRunner::Stub(response));
    }

    /// The last 1000 requests that `fetch` has made before the last step ended, oldest first.
    #[method]
    fn fetches(call: &Call) -> List<Fetched> {
        let fetched = |request: HttpRequest| {
            let headers = request
                .headers
                .into_iter()
                .map(|(name, value)| (name.to_lowercase(), value.into()));
            let body = request
                .body
                .map(|body| String::from_utf8_lossy(&body).into_owned());
            Fetched(Value::object([
                ("method", request.method.into()),
                ("url", request.url.into()),
                ("headers", Value::object(headers)),
                ("body", body.into()),
            ]))
        };
        call.host
            .testing
            .fetches()
            .into_iter()
            .map(fetched)
            .collect()
    }

    /// Gives a client's player a permission, as a role would.
    #[method]
    fn grant(call: &Call, client: ClientPlayer, permission: Permission) {
        let identity = call
            .world()
            .characters
            .last(client.0)
            .origin
            .identity
            .clone();
        call.host.grant(identity, &permission.0);
    }

    /// Expects a script to have an uncaught error that contains the text. The test fails if none
    /// does, and on any other uncaught error.
    #[method]
    fn expect_error(call: &Call, text: String) {
        call.host.testing.tell_runner(ForRunner::ExpectError(text));
    }
}

#[derive(Output)]
pub(super) struct TestClient(Value);

/// A test's client. Each of its actions resolves once the server has received it, and every client
/// has received the result.
#[api(unnamed_class = "TestClient")]
impl TestClient {
    /// Its player on the server.
    #[getter]
    fn player(this: &Client) -> Player {
        Player(this.player.clone())
    }

    /// Sends a line of chat. One that starts with `/` is a command.
    #[method]
    fn say(call: &Call, this: &Client, text: Line) -> Step {
        this.step(call, ClientStep::Say(text.0.into()))
    }

    /// Sends an event to the `fromClient` handlers.
    #[method]
    fn emit(call: &Call, this: &Client, name: Name, payload: JsonPayload) -> Step {
        this.step(call, ClientStep::Emit(name.0.into(), payload.0))
    }

    /// Keeps walking at this velocity in m/s. A velocity of zero stops it.
    #[method]
    fn walk(call: &Call, this: &Client, x: Speed, y: Speed) -> Step {
        this.step(call, ClientStep::Walk(DVec2::new(x.0, y.0)))
    }

    /// Jumps, if it stands on something.
    #[method]
    fn jump(call: &Call, this: &Client) -> Step {
        this.step(call, ClientStep::Press(ClientStep::JUMP.into()))
    }

    /// Tells the server that it stands there. A player whose movement is locked stays in place, and
    /// a move through a solid is undone.
    #[method]
    fn move_to(call: &Call, this: &Client, position: Position) -> Step {
        this.step(call, ClientStep::MoveTo(position.0))
    }

    /// Presses a key and lets it go, for its client scripts and the interactions in reach.
    #[method]
    fn press(call: &Call, this: &Client, key: KeyName) -> Step {
        this.step(call, ClientStep::Press(key.0))
    }

    /// Presses a key, and keeps it down.
    #[method]
    fn hold(call: &Call, this: &Client, key: KeyName) -> Step {
        this.step(
            call,
            TestAction::Key {
                name: key.0,
                is_down: true,
            }
            .into(),
        )
    }

    /// Lets a key go.
    #[method]
    fn release(call: &Call, this: &Client, key: KeyName) -> Step {
        this.step(
            call,
            TestAction::Key {
                name: key.0,
                is_down: false,
            }
            .into(),
        )
    }

    /// Chooses an item of a menu. The first is 0, in every language. It rejects if the client shows no such item.
    #[method]
    fn choose(call: &Call, this: &Client, id: Name, index: Index) -> Step {
        this.step(
            call,
            TestAction::Choose {
                menu: id.0.into(),
                index: index.0,
            }
            .into(),
        )
    }

    /// Disconnects.
    #[method]
    fn leave(call: &Call, this: &Client) -> Step {
        this.step(call, ClientStep::Leave)
    }

    /// How it shows a player now. It rejects if they are not in its view.
    #[method]
    fn sees(call: &Call, this: &Client, player: PlayerId) -> Step<SeenPlayer> {
        this.step(call, ClientStep::Sees(player.0))
    }

    /// All that it shows now, and all that it has been sent.
    #[method]
    fn view(call: &Call, this: &Client) -> Step<View> {
        this.step(call, ClientStep::View)
    }

    /// Moves the clock on by up to a minute, and returns what it showed, at 60 frames a second.
    #[method]
    fn watch(call: &Call, this: &Client, seconds: WatchSeconds) -> Step<List<Frame>> {
        this.step(call, ClientStep::Watch(seconds.0))
    }
}

/// What a `TestClient` carries.
struct Client {
    /// The runner's number for it.
    number: usize,
    player: Value,
}

impl Client {
    fn step<T: Output>(&self, call: &Call, action: ClientStep) -> Step<T> {
        step(call, TestStep::Client(self.number, action))
    }
}

#[derive(Output)]
struct SeenPlayer(Value);

#[derive(Output)]
struct View(Value);

#[derive(Output)]
#[output(ty = Type::object([("method", Type::String), ("url", Type::String), ("headers", Type::Record(Box::new(Type::String))), ("body", Type::String.or(Type::Null))]))]
struct Fetched(Value);

#[derive(Param)]
#[param(number = Range::whole(0.0, 1000.0))]
struct Index(u32);

#[derive(Param)]
#[param(read = client_player, ty = Type::Named("TestClient").or(Type::Named("Player")))]
struct ClientPlayer(Id);

fn client_player(reader: &Reader) -> Result<Id> {
    let client = reader
        .value()
        .host::<Handle>()
        .and_then(Handle::data::<Client>);
    let player = client
        .map_or(reader.value(), |client| &client.player)
        .host::<Handle>();
    player
        .filter(|handle| handle.class == "Player")
        .map(|handle| handle.id)
        .ok_or_else(|| reader.wrong_type("a test's client"))
}

#[derive(Output)]
struct Frame(Value);

#[derive(Param)]
#[param(read = Function::read, ty = Type::function([("t", Type::Named("TestContext"))], Type::Any))]
struct TestBody(Function);

#[derive(Param)]
#[param(number = Range::new(0.0, 86_400.0))]
struct AdvanceSeconds(f64);

#[derive(Param)]
#[param(number = Range::new(0.0, 60.0))]
struct WatchSeconds(f64);

#[derive(Param)]
#[param(number = Range::new(-MAX_SPEED, MAX_SPEED))]
struct Speed(f64);

/// How a test's player joins.
#[derive(Options)]
pub(super) struct JoinOptions {
    /// The simulated network. Each way, `good` is 40 ± 6 ms with 0.2 % loss, `average` 100 ± 15 ms
    /// with 2 %, and `poor` 200 ± 30 ms with 10 %.
    #[field(default = TestLink::Loopback)]
    link: Network,
    /// What `playerConnecting` gets as `joinToken`.
    token: Option<String>,
}

#[derive(Param)]
#[param(words = NETWORKS)]
struct Network(TestLink);

const NETWORKS: &[(&str, TestLink)] = &[
    ("loopback", TestLink::Loopback),
    ("good", TestLink::Good),
    ("average", TestLink::Average),
    ("poor", TestLink::Poor),
];

/// What a test's `fetch` gets.
#[derive(Options)]
pub(super) struct StubResponse {
    #[field(default = 200_u32)]
    status: Status,
    /// Text, or data to send as JSON.
    body: Option<StubBody>,
}

#[derive(Param)]
#[param(number = Range::whole(200.0, 599.0))]
struct Status(u32);

#[derive(Param)]
#[param(read = text_or_json, ty = Type::Any)]
struct StubBody(String);

fn text_or_json(reader: &Reader) -> Result<String> {
    reader.string().map(String::from).or_else(|_| reader.json())
}

fn step<T: Output>(call: &Call, step: TestStep) -> Step<T> {
    let promise = call.host.take_step(call.run, step, |_, answer| answer)?;
    Ok(PromiseOf::new(promise))
}

fn command(call: &Call, resource: Option<String>, command: fn(String) -> Command) -> Step {
    let name = resource.unwrap_or_else(|| call.host.testing.storage_name(call.run));
    step(call, TestStep::Command(command(name)))
}

fn joined(host: &Host, answer: Value) -> Value {
    let Some(&[Value::Number(number), Value::Number(player)]) = answer.items() else {
        return Value::Null;
    };
    let client = Client {
        number: number as usize,
        player: host.world.borrow().characters.value(player as Id),
    };
    Handle::carrying("TestClient", client)
}
