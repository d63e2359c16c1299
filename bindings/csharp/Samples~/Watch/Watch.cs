// Joins a server, and prints where each lash ends, ten times a second. Its arguments are an address and a number of frames.
using System;
using System.Globalization;
using System.Threading;
using Whipcord;

using var client = new Client(new ConnectOptions(args.Length > 0 ? args[0] : "127.0.0.1", "watcher"));
var framesLeft = args.Length > 1 ? int.Parse(args[1], CultureInfo.InvariantCulture) : 30;
var isReady = false;
while (framesLeft > 0)
{
    Thread.Sleep(100);
    ref readonly var frame = ref client.Update();
    foreach (ref readonly var happened in frame.Events)
    {
        isReady |= happened.Kind == EventKind.Ready;
        if (happened.Kind != EventKind.Closed) continue;
        Console.Error.WriteLine(happened.Text);
        return 1;
    }
    if (!isReady) continue;
    foreach (ref readonly var character in frame.Characters)
    {
        if (!character.Held.Points.IsEmpty) Console.WriteLine($"{character.Nickname}'s lash ends at {character.Held.Points[^1]}");
    }
    framesLeft--;
}
return 0;
