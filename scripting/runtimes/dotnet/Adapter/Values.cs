namespace Kcds.Adapter;

/// <summary>Writes and reads plain values.</summary>
internal static class Values
{
    private static readonly Dictionary<int, TaskCompletionSource<Settled>> Promises = [];
    private static int lastPromise;

    /// <summary>Copies values in place. If one can't be copied, it gives only the reason.</summary>
    public static object?[] Copy(object?[] values)
    {
        try
        {
            var plain = new Plain();
            for (var index = 0; index < values.Length; index++) values[index] = plain.Copy(values[index]);
            return values;
        }
        catch (RefusedException refused)
        {
            return [refused.Why];
        }
    }

    public static object?[] CopyResult(object? result, Wants wants) => result switch
    {
        not null when Plain.TaskOf(result) is { } task => [new Awaited(task, wants)],
        false when wants == Wants.Verdict => [result],
        _ => wants == Wants.Value ? Copy([result]) : [],
    };

    public static Writer WriteAll(Writer writer, object?[] values)
    {
        writer.Count(values.Length);
        foreach (var value in values) Write(writer, value);
        return writer;
    }

    public static Writer WriteError(Writer writer, Exception thrown)
    {
        var (name, message, trace) = Errors.Describe(thrown);
        writer.Text(name).Text(message).Count(trace.Length);
        foreach (var place in trace) writer.Text(place);
        return writer;
    }

    private static Writer Write(Writer writer, object? plain) => plain switch
    {
        null => writer.Tag(Tag.Undefined),
        double number => writer.Tag(Tag.Number).Number(number),
        Held held => writer.Tag(Tag.Held).Count(held.Id),
        string text => writer.Tag(Tag.String).Text(text),
        Null => writer.Tag(Tag.Null),
        bool value => writer.Tag(value ? Tag.True : Tag.False),
        byte[] bytes => writer.Tag(Tag.Bytes).Raw(bytes),
        object?[] items => WriteAll(writer.Tag(Tag.List), items),
        Fields fields => WriteFields(writer.Tag(Tag.Object).Count(fields.Count), fields),
        Numbers numbers => WriteNumbers(writer.Tag(Tag.Instance).Text(numbers.Class), numbers),
        Exception error => WriteError(writer.Tag(Tag.Error), error),
        Delegate function => writer.Tag(Tag.OwnFunction).Count(Slots.Keep(function)).Count(Slots.IdentityOf(function)).Count(0),
        Awaited awaited => writer.Tag(Tag.Promise).Count(Watch(awaited)),
        Refusal why => writer.Tag(Tag.Refused).Byte((int)why),
        _ => writer.Tag(Tag.OwnValue).Count(Slots.Keep(plain)),
    };

    private static Writer WriteFields(Writer writer, Fields fields)
    {
        foreach (var (name, value) in fields) Write(writer.Text(name), value);
        return writer;
    }

    private static Writer WriteNumbers(Writer writer, Numbers numbers)
    {
        foreach (var part in numbers.Parts) writer.Tag(Tag.Number).Number(part);
        return writer;
    }

    /// <summary>Tells the host how a task ends, and returns its number.</summary>
    private static int Watch(Awaited awaited)
    {
        var id = ++lastPromise;
        // This never runs before it returns, so the host hears of the promise first.
        awaited.Task.GetAwaiter().OnCompleted(() =>
        {
            try
            {
                awaited.Task.GetAwaiter().GetResult();
                var result = CopyResult(awaited.Wants == Wants.Nothing ? null : Typed.ResultOf(awaited.Task), awaited.Wants);
                Channel.Post(ToHost.Settle, result, (writer, result) => WriteAll(writer.Count(id).Byte(1), result));
            }
            catch (Exception error)
            {
                Channel.Post(ToHost.Settle, error, (writer, error) => WriteError(writer.Count(id).Byte(0), error));
            }
        });
        return id;
    }

    public static void Settle(int id, object? plain, bool isFulfilled)
    {
        if (!Promises.Remove(id, out var promise)) return;
        if (isFulfilled) promise.SetResult(new Settled(plain));
        else promise.SetException((Exception)plain!);
    }

    public static object?[] ReadAll(Reader reader)
    {
        var values = new object?[reader.Count()];
        for (var index = 0; index < values.Length; index++) values[index] = Read(reader);
        return values;
    }

    public static JsError ReadError(Reader reader)
    {
        var (name, message, trace) = (reader.Text(), reader.Text(), new string[reader.Count()]);
        for (var index = 0; index < trace.Length; index++) trace[index] = reader.Text();
        return new JsError(name, message) { EarlierPlaces = trace };
    }

    public static (double, double, double) ReadPosition(Reader reader) => (reader.Number(), reader.Number(), reader.Number());

    public static object? Read(Reader reader) => (Tag)reader.Byte() switch
    {
        Tag.Undefined => null,
        Tag.Null => Null.Value,
        Tag.False => false,
        Tag.True => true,
        Tag.Number => reader.Number(),
        Tag.String => reader.Text(),
        Tag.Bytes or Tag.Buffer => reader.Raw(),
        Tag.List => ReadAll(reader),
        Tag.Object => ReadFields(reader),
        Tag.Instance => ReadNumbers(reader),
        Tag.Error => ReadError(reader),
        Tag.Held => ReadHeld(reader),
        Tag.OwnValue => Slots.Get(reader.Count()),
        Tag.Promise => new Awaited((Promises[reader.Count()] = new()).Task, Wants.Value),
        var tag => throw new InvalidDataException($"the host sent the unknown tag {tag}"),
    };

    private static Fields ReadFields(Reader reader)
    {
        var fields = new Fields();
        for (var left = reader.Count(); left > 0; left--) fields[reader.Text()] = Read(reader);
        return fields;
    }

    private static Numbers ReadNumbers(Reader reader)
    {
        var made = Classes.NumbersOf(reader.Text());
        for (var index = 0; index < made.Parts.Length; index++) made.Parts[index] = Read(reader) is double part ? part : double.NaN;
        return made;
    }

    private static Held ReadHeld(Reader reader)
    {
        var held = Held.Receive(reader.Count(), reader.Text(), reader.Byte() == 1);
        if (reader.Byte() == 1) held.Position = ReadPosition(reader);
        return held;
    }
}
