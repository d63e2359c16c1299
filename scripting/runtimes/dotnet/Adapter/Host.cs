namespace Kcds.Adapter;

/// <summary>Takes turns with the host. A turn starts with one of its calls, and lasts until the continuations after that have run.</summary>
internal static class Host
{
    public static void TakeTurns()
    {
        while (true)
        {
            Run(Next(expectsSoon: false).Reader);
            ScriptThread.Instance.RunJobs();
            Collector.CollectIfDue();
            Held.ReleaseCollected();
            Channel.Send(ToHost.Done);
        }
    }

    /// <summary>Calls an entry of the API. If it has a receiver, that is the first value. It may change <paramref name="values"/>.</summary>
    public static object? Invoke(string name, params object?[] values) =>
        Ask(ToHost.Invoke, (name, values: Values.Copy(values)), static (writer, call) => Values.WriteAll(writer.Text(call.name), call.values));

    public static object? Call(Held function, object?[] values) =>
        Ask(ToHost.CallHeld, (function, values: Values.Copy(values)), static (writer, call) => Values.WriteAll(writer.Count(call.function.Id), call.values));

    /// <summary>The values of a params array. C# passes a lone null, or a lone array of strings, as that array itself.</summary>
    public static object?[] Rest(object?[]? values) => values?.GetType() == typeof(object[]) ? [.. values] : [values];

    /// <summary>The same, for values that must come back unchanged.</summary>
    public static object?[] KeptRest(object?[]? values) => Array.ConvertAll<object?, object?>(Rest(values), value => new Kept(value));

    public static void Log(Level level, string text)
    {
        if (!ScriptThread.IsCurrent) Channel.AskForTurn();
        Channel.Post(ToHost.Log, (level, text), static (writer, line) => writer.Byte((int)line.level).Text(line.text), flushes: true);
        // The turn may have come and gone before the line was written.
        if (!ScriptThread.IsCurrent) Channel.AskForTurn();
    }

    private static object? Ask<T>(ToHost kind, T content, Action<Writer, T> write)
    {
        if (!ScriptThread.IsCurrent) throw new InvalidOperationException("the API can only be used on the script's thread: await the work, or use Sdk.OnScriptThread");
        Channel.Post(kind, content, write, flushes: true);
        while (true)
        {
            var (answer, reader) = Next(expectsSoon: true);
            if (answer == FromHost.Return) return Values.Read(reader);
            if (answer == FromHost.Throw) throw Values.ReadError(reader);
            Run(reader);
            Channel.Send(ToHost.Done);
        }
    }

    private static void Run(Reader reader)
    {
        var (slot, wants, values) = (reader.Count(), (Wants)reader.Byte(), Values.ReadAll(reader));
        try
        {
            var result = slot < Slots.First ? Program.Serve(slot, values) : Typed.Call((Delegate)Slots.Get(slot)!, values);
            Channel.Post(ToHost.Result, Values.CopyResult(result, wants), static (writer, result) => Values.WriteAll(writer, result));
        }
        catch (Exception error)
        {
            Channel.Post(ToHost.Failure, error, static (writer, error) => Values.WriteError(writer, error));
        }
    }

    /// <summary>Handles the host's notices, and returns its next other message.</summary>
    private static (FromHost Kind, Reader Reader) Next(bool expectsSoon)
    {
        while (true)
        {
            var reader = Channel.Receive(expectsSoon);
            var kind = (FromHost)reader.Byte();
            if (kind is FromHost.Call or FromHost.Return or FromHost.Throw) return (kind, reader);
            for (var left = kind == FromHost.Clock ? 0 : reader.Count(); left > 0; left--)
            {
                var id = reader.Count();
                if (kind == FromHost.Forget) Slots.Forget(id);
                else if (kind == FromHost.Retire) Held.Retire(id);
                else if (Values.ReadPosition(reader) is var position && Held.Find(id) is { } held) held.Position = position;
            }
        }
    }
}
