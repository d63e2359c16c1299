using System.Collections.Concurrent;

namespace Kcds.Adapter;

/// <summary>One of the host's objects or functions. It is released when no script can reach it.</summary>
internal sealed class Held
{
    private static readonly Dictionary<int, WeakReference<Held>> Known = [];
    private static readonly Dictionary<int, Held> Live = [];
    private static readonly ConcurrentQueue<Held> Collected = new();

    // It is released with this count, in case it is on its way here again.
    private int received;

    private Held(int id, string kind) => (Id, Class) = (id, kind);

    ~Held() => Collected.Enqueue(this);

    public int Id { get; }

    /// <summary>It is empty for a function.</summary>
    public string Class { get; }

    public Handle Handle => field ??= Classes.HandleOf(this);

    /// <summary>A player's, which the host keeps up to date.</summary>
    public (double X, double Y, double Z)? Position { get; set; }

    public object? EntityId { get; set; }

    public static Held? Find(int id) => Known.TryGetValue(id, out var weak) && weak.TryGetTarget(out var held) ? held : null;

    public static Held Receive(int id, string kind, bool isLive)
    {
        if (Find(id) is not { } held)
        {
            Known[id] = new(held = new Held(id, kind));
            Collector.NoteHeld(isFunction: kind == "");
        }
        if (isLive) Live[id] = held;
        held.received++;
        return held;
    }

    public static void Retire(int id) => Live.Remove(id);

    public static void ReleaseCollected()
    {
        while (Collected.TryDequeue(out var held))
        {
            if (Find(held.Id) is null) Known.Remove(held.Id);
            Channel.Post(ToHost.Release, held, static (writer, held) => writer.Count(held.Id).Count(held.received));
        }
    }
}
