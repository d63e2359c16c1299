// Makes every call of the C# binding against yard.js, and prints what it finds. Its arguments are an address and a home.
using System;
using System.Linq;
using System.Threading;
using Whipcord;

var client = new Client(new ConnectOptions(args[0], "Žofie") { Home = args[1], Convention = Convention.Unity });
Await(EventKind.Ready);
var frame = client.Update();
var (holder, box, menu) = (frame.Characters[^1], frame.Props[0], frame.Widgets[0]);
Console.WriteLine($"{holder.Nickname} is an NPC: {holder.IsNpc}, at {holder.Position}, with a {holder.Held.Kind}");
Console.WriteLine($"{box.Model} at {box.Placement.Position}, painted {box.Paint.Color:x}");
Console.WriteLine($"{menu.Kind} at {menu.Anchor}: {string.Join(", ", menu.Cells.ToArray())}");

client.Choose(menu.Id, 1);
var answer = Await(EventKind.Script);
Console.WriteLine($"{answer.Name} {answer.Text}");
client.Say("ü");
answer = Await(EventKind.Chat);
Console.WriteLine($"{answer.Name} said {answer.Text}");
client.Emit("echo", "[ 1 ]");
answer = Await(EventKind.Script);
Console.WriteLine($"{answer.Name} {answer.Text}");

var entry = client.ListFiles().ToArray().Single();
Console.WriteLine($"{entry.File.Path} has {client.ReadFile(entry.File.Resource.ToString(), entry.File.Path.ToString()).Length} of {entry.Size} bytes");
client.SetOrigin(-5, 0, 0);
Console.WriteLine($"no model: {client.FindModel("hut") == null}, no file: {client.ReadFile("a", "b") == null}, no menu: {!client.Choose(999, 0)}, moved: {client.SetMovement(default, 0, default)}");
Console.WriteLine(Failure(() => client.Walk(new Vec3(float.NaN, 0, 0)), withMessage: true));
Console.WriteLine(Failure(() => client.Say("a\0b"), withMessage: true));

// The first frames compile the code.
Play(10);
var before = GC.GetAllocatedBytesForCurrentThread();
Play(100);
var allocated = GC.GetAllocatedBytesForCurrentThread() - before;
Console.WriteLine($"100 frames allocated {allocated} bytes");

client.Dispose();
client.Dispose();
Console.WriteLine(Failure(client.Jump, withMessage: false));

void Play(int frames)
{
    for (var index = 0; index < frames; index++)
    {
        client.Walk(new Vec3(0, 0, 1), index);
        client.Jump();
        client.Key("w", index % 2 == 0);
        client.SetCamera(default, new Vec3(0, 0, 1), new Vec3(0, 1, 0), 60, 1.5f);
        ref readonly var current = ref client.Update();
        var sum = 0f;
        foreach (ref readonly var character in current.Characters)
        {
            foreach (ref readonly var joint in character.Joints) sum += joint.Position.Y;
            foreach (var point in character.Held.Points) sum += point.Y;
        }
        foreach (ref readonly var widget in current.Widgets) sum += widget.Name.Bytes.Length;
        if (!(sum > 10)) throw new InvalidOperationException("the frame is empty");
        Thread.Sleep(2);
    }
}

ClientEvent Await(EventKind kind)
{
    for (var deadline = DateTime.UtcNow.AddSeconds(60); DateTime.UtcNow < deadline; Thread.Sleep(2))
    {
        foreach (var happened in client.Update().Events)
        {
            if (happened.Kind == kind) return happened;
        }
    }
    throw new TimeoutException($"never happened: {kind}");
}

static string Failure(Action call, bool withMessage)
{
    try
    {
        call();
        return "no failure";
    }
    catch (WhipcordException failure)
    {
        return withMessage ? $"{failure.Status}: {failure.Message}" : $"{failure.Status}";
    }
}
