using System.Diagnostics;
using System.Reflection;
using System.Runtime.ExceptionServices;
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
        if (slot == 0) Start(new JsValue(values[0]));
        else if (slot == 1 && Scripts.Count == 0) Load();
        else if (slot == 3) return Errors.PlacesIn(new StackTrace(fNeedFileInfo: true));
        else if (slot == 4) Values.Settle((int)(double)values[0]!, values[2], values[1] is true);
        return null;
    }

    private static void Start(JsValue setup)
    {
        var limits = setup["limits"];
        Collector.IsTimeVirtual = setup["isVirtual"].AsBool();
        Plain.Limits = (limits["depth"].AsInt(), limits["parts"].AsInt(), limits["bytes"].AsInt());
        Console.SetOut(new LogWriter(Level.Info));
        Console.SetError(new LogWriter(Level.Error));
        AppDomain.CurrentDomain.FirstChanceException += static (_, _) => Collector.NoteException();
        TaskScheduler.UnobservedTaskException += static (_, unseen) =>
        {
            // Libraries leave harmless failures behind, such as that of a connection which they have closed.
            var (name, message, trace) = Errors.Describe(unseen.Exception);
            if (trace.Length > 0 || unseen.Exception.InnerException is JsError) Errors.Report("a task that nothing awaits", unseen.Exception);
            else Log.Debug($"{name}: {message} (in a library's task)");
        };
        ExceptionHandling.SetUnhandledExceptionHandler(static error =>
        {
            Errors.Report("another thread", error);
            return true;
        });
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
