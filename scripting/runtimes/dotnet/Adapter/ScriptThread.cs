namespace Kcds.Adapter;

/// <summary>Brings every continuation back to the script's thread, where it runs in the next turn.</summary>
internal sealed class ScriptThread : SynchronizationContext
{
    public static readonly ScriptThread Instance = new();

    private readonly Queue<Action> jobs = new();

    [field: ThreadStatic]
    public static bool IsCurrent { get; private set; }

    public static void Install()
    {
        IsCurrent = true;
        SetSynchronizationContext(Instance);
    }

    public override SynchronizationContext CreateCopy() => this;

    public override void Post(SendOrPostCallback d, object? state)
    {
        lock (jobs)
        {
            jobs.Enqueue(() => d(state));
            if (IsCurrent || jobs.Count > 1) return;
        }
        Channel.AskForTurn();
    }

    public override void Send(SendOrPostCallback d, object? state)
    {
        if (IsCurrent) d(state);
        else Sdk.OnScriptThread(() => d(state)).GetAwaiter().GetResult();
    }

    public void RunJobs()
    {
        while (Next() is { } job)
        {
            try
            {
                job();
            }
            catch (Exception error)
            {
                Errors.Report("an async method", error);
            }
        }
    }

    private Action? Next()
    {
        lock (jobs) return jobs.TryDequeue(out var job) ? job : null;
    }
}
