using Kcds.Adapter;

namespace Kcds;

/// <summary>Writes to the server's log, from any thread. Values are parted by spaces.</summary>
public static class Log
{
    /// <summary>Logs a line that only a verbose log shows.</summary>
    public static void Debug(params object?[]? values) => Write(Level.Debug, values);

    /// <summary>Logs a line.</summary>
    public static void Info(params object?[]? values) => Write(Level.Info, values);

    /// <summary>Logs a warning.</summary>
    public static void Warn(params object?[]? values) => Write(Level.Warn, values);

    /// <summary>Logs an error.</summary>
    public static void Error(params object?[]? values) => Write(Level.Error, values);

    private static void Write(Level level, object?[]? values) => Host.Log(level, string.Join(' ', Array.ConvertAll(Host.Rest(values), TextOf)));

    private static string? TextOf(object? value) => value switch
    {
        null => "null",
        bool own => own ? "true" : "false",
        Array items => $"[{string.Join(", ", items.Cast<object?>().Select(TextOf))}]",
        System.Collections.ICollection => JsValue.From(value).ToJson(),
        _ => value.ToString(),
    };
}
