using System.Collections;
using System.Runtime.CompilerServices;
using Kcds.Adapter;

namespace Kcds;

/// <summary>Data of any shape, such as an event's payload or another resource's export.</summary>
[System.Text.Json.Serialization.JsonConverter(typeof(JsValueConverter))]
public sealed class JsValue : IEnumerable<JsValue>
{
    internal JsValue(object? plain) => Plain = plain;

    internal object? Plain { get; }

    /// <summary>Whether it is null or missing.</summary>
    public bool IsNull => Plain is null or Null;

    /// <summary>One of undefined, null, boolean, number, string, array, function and object.</summary>
    public string Type => Plain switch
    {
        null => "undefined",
        Null => "null",
        bool => "boolean",
        double => "number",
        string => "string",
        object?[] => "array",
        Delegate or Held { Class: "" } => "function",
        _ => "object",
    };

    /// <summary>How many items a list has, or a string's length, or how many fields an object has. For anything else it is 0.</summary>
    public int Length => Plain switch { Array items => items.Length, string text => text.Length, _ => Fields?.Count ?? 0 };

    /// <summary>The names of an object's fields.</summary>
    public string[] Keys => Fields?.Keys.ToArray() ?? [];

    internal string Described => Plain switch
    {
        Held { Class: not "" } held => $"a {held.Class}",
        Numbers numbers => $"a {numbers.Class}",
        null or Null or bool or double => ToString(),
        _ => Type is "array" or "object" ? $"an {Type}" : $"a {Type}",
    };

    private Fields? Fields => Plain as Fields ?? (Plain as Numbers)?.ToFields();

    private string? Class => Plain is Held { Class: not "" } held ? held.Class : (Plain as Numbers)?.Class;

    /// <summary>An object's field, by its name in JavaScript. If there is none, the result's <see cref="IsNull"/> is true.</summary>
    public JsValue this[string key]
    {
        get => new(Fields?.TryGetValue(key, out var value) == true || Class is null ? Fields?.GetValueOrDefault(key) : Host.Invoke($"get {Class}#{key}", Plain));
        set
        {
            if (Plain is Fields fields) fields[key] = value?.Plain;
            else Host.Invoke($"set {Class ?? Type}#{key}", Plain, value);
        }
    }

    /// <summary>A list's item, counted from 0. If there is none, the result's <see cref="IsNull"/> is true.</summary>
    public JsValue this[int index] => new(Plain is object?[] items ? items.ElementAtOrDefault(index) : null);

    /// <inheritdoc cref="AsString"/>
    public static explicit operator string(JsValue value) => value.AsString();

    /// <inheritdoc cref="AsNumber"/>
    public static explicit operator double(JsValue value) => value.AsNumber();

    /// <inheritdoc cref="AsBool"/>
    public static explicit operator bool(JsValue value) => value.AsBool();

    /// <summary>Copies a value as the API would.</summary>
    public static JsValue From(object? value) => new(Adapter.Plain.Of(value));

    /// <summary>Parses JSON.</summary>
    public static JsValue Parse(string json) => new(Json.Parse(json));

    /// <summary>The string that it is.</summary>
    public string AsString() => Plain as string ?? throw IsNot("a string");

    /// <summary>The number that it is.</summary>
    public double AsNumber() => Plain as double? ?? throw IsNot("a number");

    /// <summary>The number that it is, without its fraction.</summary>
    public int AsInt() => checked((int)AsNumber());

    /// <summary>The boolean that it is.</summary>
    public bool AsBool() => Plain as bool? ?? throw IsNot("true or false");

    /// <summary>Converts it, as for a handler's parameter: to a record, a list, a dictionary, a delegate, a task or one of the API's classes.</summary>
    public T As<T>() => Typed.As<T>(Plain);

    /// <summary>Writes it as JSON.</summary>
    public string ToJson() => Json.TextOf(Plain);

    /// <summary>Calls the function that it is.</summary>
    public JsValue Invoke(params object?[]? args) => Plain switch
    {
        Held { Class: "" } function => new(Host.Call(function, Host.Rest(args))),
        Delegate own => From(Typed.Call(own, Array.ConvertAll(Host.Rest(args), Adapter.Plain.Of))),
        _ => throw IsNot("a function"),
    };

    /// <summary>Calls one of an object's methods, by its name in JavaScript.</summary>
    public JsValue Call(string method, params object?[]? args) =>
        Class is null ? this[method].Invoke(args) : new(Host.Invoke($"{Class}#{method}", [Plain, .. Host.Rest(args)]));

    /// <summary>Lets <c>await</c> wait for a promise. Any other value is its own result.</summary>
    public TaskAwaiter<JsValue> GetAwaiter() => Typed.Await<JsValue>(Plain).GetAwaiter();

    /// <summary>Goes through a list's items, or an object's values.</summary>
    public IEnumerator<JsValue> GetEnumerator() => (Plain as IEnumerable<object?> ?? Fields?.Values.AsEnumerable() ?? []).Select(item => new JsValue(item)).GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

    /// <summary>A string as it is, and other data as JSON.</summary>
    public override string ToString() => Plain switch
    {
        string text => text,
        null => "undefined",
        Held { Class: not "" } held => held.Handle.ToString() ?? held.Class,
        Exception error => error.Message,
        _ => Type == "function" ? Type : ToJson(),
    };

    private JsError IsNot(string expected) => new("TypeError", $"{expected} was expected, got {Described}");
}
