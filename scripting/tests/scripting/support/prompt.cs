// Evaluates expressions in JavaScript's notation through the SDK's typed members. A call that C# would not compile goes by its name.
using System.Globalization;
using System.Reflection;
using System.Text.RegularExpressions;

public class Prompt : Script
{
    private static readonly Delegate Noop = () => { };
    private static readonly Dictionary<string, object?> Names = new()
    {
        ["true"] = true, ["false"] = false, ["null"] = Sdk.Null, ["undefined"] = null, ["NaN"] = double.NaN,
        ["Infinity"] = double.PositiveInfinity, ["noop"] = Noop, ["origin"] = new { x = 0, y = 0, z = 0 },
    };

    private Queue<string> tokens = [];

    public override void OnStart() => Events.FromClient("run", (Player player, string source) =>
    {
        Names["player"] = player;
        tokens = new(Regex.Matches(source + " ;", @"'[^']*'|0x\w+|[\d.]*\d(e-?\d+)?|\w+|\S").Select(match => match.Value));
        try
        {
            Console.WriteLine($"= {JsValue.From(Expression()).ToJson()}");
        }
        catch (JsError error)
        {
            Console.WriteLine($"! {error.Name}: {error.Message}");
        }
    });

    private bool Takes(string token) => tokens.Peek() == token && tokens.Dequeue() == token;

    private List<T> Until<T>(string end, Func<T> read)
    {
        var items = new List<T>();
        for (; !Takes(end); Takes(",")) items.Add(read());
        return items;
    }

    private object?[] Arguments() => [.. Until(")", Expression)];

    private object? Expression()
    {
        var value = tokens.Dequeue() switch
        {
            "-" => -(double)Expression()!,
            "[" => Until("]", Expression).ToArray(),
            "{" => Until("}", () => (tokens.Dequeue().Trim('\''), Takes(":") ? Expression() : null)).ToDictionary(),
            "new" => Call(ClassOf(tokens.Dequeue()), Takes("(") ? ".ctor" : "", Arguments()),
            ['\'', .. var text, _] => text,
            ['0', 'x', .. var digits] => (double)Convert.ToInt64(digits, 16),
            [>= '0' and <= '9', ..] number => double.Parse(number, CultureInfo.InvariantCulture),
            var name when Takes("(") => Helper(name, Arguments()),
            var name => Names.TryGetValue(name, out var known) ? known : ClassOf(name),
        };
        while (tokens.Peek() is "." or "[")
        {
            var (isIndex, name) = (tokens.Dequeue() == "[", tokens.Dequeue());
            value = isIndex && Takes("]") ? JsValue.From(value)[int.Parse(name, CultureInfo.InvariantCulture)] : Takes("(") ? Call(value, name, Arguments()) : Get(value, name);
            // C# has null where JavaScript has false in place of an object.
            if (name is "playLayer" or "attachProp") value ??= false;
        }
        return value;
    }

    private static Type ClassOf(string name) => typeof(Script).Assembly.GetExportedTypes().Single(type => type.Name == name);

    private static string Raised(string name) => char.ToUpperInvariant(name[0]) + name[1..];

    private static object? Get(object? owner, string name) => (owner as Type ?? owner?.GetType())?.GetProperty(Raised(name)) is { } property && owner is Type or Handle or Numbers
        ? property.GetValue(owner, BindingFlags.DoNotWrapExceptions, null, null, null)
        : owner is Dictionary<string, object?> fields ? fields[name] : JsValue.From(owner)[name];

    private static bool Fits(object? value, Type type) => value is null ? !type.IsValueType || Nullable.GetUnderlyingType(type) is not null : type.IsInstanceOfType(value);

    private static object? Call(object? owner, string name, object?[] values)
    {
        var member = (owner as Type ?? owner!.GetType()).GetMember(name == ".ctor" ? name : Raised(name)).OfType<MethodBase>().FirstOrDefault();
        var parameters = member?.GetParameters() ?? [];
        var hasRest = parameters is [.., var last] && last.IsDefined(typeof(ParamArrayAttribute));
        var given = parameters.Select(own => hasRest && own == parameters[^1] ? values.Skip(own.Position).ToArray() : values.ElementAtOrDefault(own.Position)).ToArray();
        if (member is not null && parameters.All(own => Fits(given[own.Position], own.ParameterType)))
        {
            return member is ConstructorInfo made ? made.Invoke(BindingFlags.DoNotWrapExceptions, null, given, null) : member.Invoke(owner, BindingFlags.DoNotWrapExceptions, null, given, null);
        }
        return owner is not Type type ? JsValue.From(owner).Call(name, values) : Sdk.Call(name == ".ctor" ? $"new {type.Name}" : type == typeof(Timers) ? name : $"{type.Name}.{name}", values);
    }

    private static object? Assign(object? owner, string name, object? value)
    {
        if (owner is Dictionary<string, object?> fields) fields[name] = value;
        else if (owner?.GetType().GetProperty(Raised(name)) is { CanWrite: true } property && value is not null && Fits(value, property.PropertyType))
        {
            property.SetValue(owner, value, BindingFlags.DoNotWrapExceptions, null, null, null);
        }
        else JsValue.From(owner)[name] = JsValue.From(value);
        return null;
    }

    private static object? Helper(string name, object?[] values)
    {
        var count = values is [double number, ..] && double.IsFinite(number) ? (int)number : 0;
        object?[] Numbered(Func<int, object?> make) => [.. Enumerable.Range(0, count).Select(make)];
        object Wrapped(int copies) => Enumerable.Range(0, count).Aggregate<int, object>(1, (inner, _) => Enumerable.Repeat(inner, copies).ToArray());
        var cyclic = new Dictionary<string, object?>();
        cyclic["self"] = cyclic;
        return name switch
        {
            "noop" => null,
            "keep" => (Names[(string)values[0]!] = values[1]) is null ? null : null,
            "assign" => Assign(values[0], (string)values[1]!, values.ElementAtOrDefault(2)),
            "same" => Equals(values[0], values[1]),
            "count" => JsValue.From(values[0]).Length,
            "each" => JsValue.From(values[0]).Select(item => item[(string)values[1]!]).ToArray(),
            "text" => new string('a', count),
            "times" => Numbered(_ => values[1]),
            "keys" => Numbered(time => new { time = time / 2.0, pose = new { } }),
            "joints" => Enumerable.Range(0, count).ToDictionary(index => $"J{index}", _ => new int[3]),
            "members" => Numbered(index => new { animation = "wave", at = new[] { index } }),
            "nested" => Wrapped(1),
            "doubled" => Wrapped(2),
            "cyclic" => cyclic,
            _ => Call(typeof(Timers), name, values),
        };
    }
}
