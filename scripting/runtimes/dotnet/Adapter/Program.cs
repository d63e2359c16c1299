using System.Diagnostics;
using System.Reflection;
using System.Runtime.Loader;

namespace Kcds.Adapter;

/// <summary>Runs one resource's assemblies, whose paths are its arguments.</summary>
internal static class Program
{
    private static readonly List<Script> Scripts = [];
    private static string[] assemblies = [];

    public static string Folder { get; } = Environment.CurrentDirectory;

    public static void Main(string[] arguments)
    {
        assemblies = arguments;
        ScriptThread.Install();
        Host.TakeTurns();
    }

    /// <summary>The adapter's own functions, by their slots.</summary>
    public static object? Serve(int slot, object?[] values)
    {
        if (slot == 0) Start(new JsValue(values[0])["limits"]);
        else if (slot == 1 && Scripts.Count == 0) Load();
        else if (slot == 3) return Errors.PlacesIn(new StackTrace(fNeedFileInfo: true));
        else if (slot == 4) Values.Settle((int)(double)values[0]!, values[2], values[1] is true);
        return null;
    }

    private static void Start(JsValue limits)
    {
        Plain.Limits = (limits["depth"].AsInt(), limits["parts"].AsInt(), limits["bytes"].AsInt());
        Console.SetOut(new LogWriter(Level.Info));
        Console.SetError(new LogWriter(Level.Error));
        TaskScheduler.UnobservedTaskException += static (_, unseen) =>
        {
            var (name, message, trace) = Errors.Describe(unseen.Exception);
            Log.Error($"{(trace is [var place, ..] ? $"{place}: " : "")}{name}: {message} (in a task that nothing awaited)");
        };
        AssemblyLoadContext.Default.Resolving += static (_, name) =>
            assemblies.Select(Path.GetDirectoryName).Append(Folder).Select(folder => Path.Join(folder, $"{name.Name}.dll")).Where(File.Exists).Select(Read).FirstOrDefault();
    }

    /// <summary>It reads the whole file, so that a new build can replace it while this one runs.</summary>
    private static Assembly Read(string path)
    {
        var symbols = Path.ChangeExtension(path, "pdb");
        return AssemblyLoadContext.Default.LoadFromStream(new MemoryStream(File.ReadAllBytes(path)), File.Exists(symbols) ? new MemoryStream(File.ReadAllBytes(symbols)) : null);
    }

    private static void Load()
    {
        foreach (var assembly in Array.ConvertAll(assemblies, Read))
        {
            foreach (var type in assembly.GetExportedTypes())
            {
                if (!type.IsAbstract && type.IsSubclassOf(typeof(Script))) Scripts.Add((Script)Activator.CreateInstance(type)!);
            }
        }
        if (Scripts.Count == 0) throw new JsError("Error", "there is no public class that derives from Script, so nothing would run");
        foreach (var script in Scripts) script.OnStart();
    }
}
