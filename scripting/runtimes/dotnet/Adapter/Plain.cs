using System.Collections;
using System.Collections.Concurrent;
using System.Globalization;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Kcds.Adapter;

/// <summary>A real null. Among plain values, C#'s null stands for a value that is left out.</summary>
internal sealed class Null
{
    public static readonly Null Value = new();
}

/// <summary>A value that stays here, and comes back unchanged.</summary>
internal sealed record Kept(object? Value);

/// <summary>A task, with how much of its result the host wants.</summary>
internal sealed record Awaited(Task Task, Wants Wants);

internal sealed class Fields : OrderedDictionary<string, object?>;

internal sealed class RefusedException(Refusal why) : InvalidOperationException("The value contains itself, or is too deep or too large.")
{
    public Refusal Why => why;
}

/// <summary>
/// Copies a script's values to plain ones: booleans, doubles, strings, bytes, arrays of objects, <see cref="Fields"/>, and what
/// crosses by reference. It checks only that the copy ends; the host checks all else.
/// </summary>
internal struct Plain
{
    private const long MostExact = 1L << 53;
    private static readonly ConcurrentDictionary<Type, (string Name, MemberInfo Member)[]> Members = new();
    private List<object>? open;
    private long parts;
    private long bytes;

    public static (int Depth, int Parts, int Bytes) Limits { get; set; }

    public static object? Of(object? value) => new Plain().Copy(value);

    public static string Lowered(string name) => name.Length == 0 ? name : char.ToLowerInvariant(name[0]) + name[1..];

    public static Task? TaskOf(object value) => value switch
    {
        Task task => task,
        ValueTask task => task.AsTask(),
        _ when value.GetType() is { IsValueType: true, IsGenericType: true } type && type.GetGenericTypeDefinition() == typeof(ValueTask<>) =>
            (Task?)type.GetMethod(nameof(ValueTask.AsTask))?.Invoke(value, null),
        _ => null,
    };

    public object? Copy(object? value) => value switch
    {
        null or double or bool or Null or Kept or Awaited or Held or Numbers or Delegate or Exception => value,
        string text => Spend(0, text.Length, text),
        int number => (double)number,
        Handle handle => handle.Held,
        JsValue own => own.Plain,
        _ => CopyOther(value),
    };

    private object? CopyOther(object value) => value switch
    {
        byte[] data => Spend(0, data.Length, data),
        _ when TaskOf(value) is { } task => new Awaited(task, Wants.Value),
        Enum word => Lowered(word.ToString()),
        // 0.1f is meant as 0.1, and not as the double that is nearest to it.
        float number => double.Parse(number.ToString(CultureInfo.InvariantCulture), CultureInfo.InvariantCulture),
        long and (> MostExact or < -MostExact) or ulong and > MostExact =>
            throw new JsError("RangeError", $"a number can't hold {value} exactly, so give it as a string"),
        long or uint or ulong or short or ushort or byte or sbyte or decimal => Convert.ToDouble(value, CultureInfo.InvariantCulture),
        DateTime or DateTimeOffset or DateOnly or TimeOnly => ((IFormattable)value).ToString("O", CultureInfo.InvariantCulture),
        char or Guid or Uri or TimeSpan => value.ToString(),
        _ when value.GetType().Namespace?.StartsWith("System.Text.Json", StringComparison.Ordinal) == true => Json.PlainOf(value),
        _ => Container(value),
    };

    private object Spend(int moreParts, int moreBytes, object value)
    {
        if ((parts += moreParts) > Limits.Parts) throw new RefusedException(Refusal.Parts);
        if ((bytes += moreBytes) > Limits.Bytes) throw new RefusedException(Refusal.Bytes);
        return value;
    }

    private object Container(object value)
    {
        open ??= [];
        foreach (var outer in open)
        {
            if (ReferenceEquals(outer, value)) throw new RefusedException(Refusal.Cycle);
        }
        if (open.Count >= Limits.Depth) throw new RefusedException(Refusal.Depth);
        open.Add(value);
        object made = value switch
        {
            IDictionary dictionary => CopyFields(EntriesOf(dictionary)),
            IEnumerable<KeyValuePair<string, object?>> fields => CopyFields(fields),
            IEnumerable items => CopyItems(items),
            ITuple tuple => CopyItems(Enumerable.Range(0, tuple.Length).Select(index => tuple[index])),
            _ => CopyFields(MembersOf(value)),
        };
        open.RemoveAt(open.Count - 1);
        return made;
    }

    private object?[] CopyItems(IEnumerable items)
    {
        var made = new List<object?>();
        foreach (var item in items) made.Add(Copy(Spend(1, 0, item ?? Null.Value)));
        return [.. made];
    }

    private Fields CopyFields(IEnumerable<KeyValuePair<string, object?>> fields)
    {
        var made = new Fields();
        foreach (var (name, value) in fields)
        {
            if (value is not null) made[name] = Copy(Spend(1, name.Length, value));
        }
        return made;
    }

    private static IEnumerable<KeyValuePair<string, object?>> EntriesOf(IDictionary dictionary)
    {
        foreach (DictionaryEntry entry in dictionary) yield return new(Convert.ToString(entry.Key, CultureInfo.InvariantCulture) ?? "", entry.Value);
    }

    private static IEnumerable<KeyValuePair<string, object?>> MembersOf(object value)
    {
        foreach (var (name, member) in Members.GetOrAdd(value.GetType(), Readable))
        {
            yield return new(name, member is PropertyInfo property ? property.GetValue(value) : ((FieldInfo)member).GetValue(value));
        }
    }

    // The name spares most resources the loading of System.Text.Json.
    private static bool IsIgnored(MemberInfo member) =>
        member is not MethodBase && member.CustomAttributes.Any(own => own is { AttributeType.Name: "JsonIgnoreAttribute", NamedArguments.Count: 0 });

    private static (string, MemberInfo)[] Readable(Type type)
    {
        var found = new List<(string, MemberInfo)>();
        foreach (var member in type.GetMembers(BindingFlags.Public | BindingFlags.Instance))
        {
            if (IsIgnored(member)) continue;
            if (member is FieldInfo || (member is PropertyInfo { GetMethod.IsPublic: true } property && property.GetIndexParameters().Length == 0))
            {
                found.Add((Lowered(member.Name), member));
            }
        }
        return [.. found];
    }
}
