using System.Diagnostics;
using System.Reflection;

namespace Kcds.Adapter;

/// <summary>Describes exceptions for the host, with the script's files and lines.</summary>
internal static class Errors
{
    private const int MostPlaces = 8;

    /// <summary>The exit code that tells the host so.</summary>
    private const int OutOfMemory = 251;

    /// <summary>What the server's compiler puts in place of the resource's folder.</summary>
    private const string CompiledFolder = "/_/";

    public static (string Name, string Message, string[] Trace) Describe(Exception thrown)
    {
        while (thrown is TargetInvocationException or TypeInitializationException or AggregateException && thrown.InnerException is { } inner) thrown = inner;
        if (thrown is OutOfMemoryException) Environment.Exit(OutOfMemory);
        var places = PlacesIn(new StackTrace(thrown, fNeedFileInfo: true));
        return thrown is JsError own ? (own.Name, own.Message, [.. own.EarlierPlaces, .. places]) : (thrown.GetType().Name, thrown.Message, places);
    }

    /// <summary>Tells the host of an exception that none of its calls has led to.</summary>
    public static void Report(string during, Exception thrown)
    {
        Channel.Post(ToHost.Uncaught, thrown, (writer, thrown) => Values.WriteError(writer.Text(during), thrown));
        if (!ScriptThread.IsCurrent) Channel.AskForTurn();
    }

    /// <summary>The SDK and .NET have no symbols, so only the script's frames have a file.</summary>
    public static string[] PlacesIn(StackTrace stack)
    {
        var places = new List<string>();
        foreach (var frame in stack.GetFrames())
        {
            if (frame.GetFileName()?.Replace('\\', '/') is not { } file || places.Count == MostPlaces) continue;
            var folder = file.StartsWith(CompiledFolder, StringComparison.Ordinal) ? CompiledFolder : Program.Folder + "/";
            places.Add($"{(file.StartsWith(folder, StringComparison.Ordinal) ? file[folder.Length..] : Path.GetFileName(file))}:{frame.GetFileLineNumber()}");
        }
        return [.. places];
    }
}
