namespace Kcds.Adapter;

/// <summary>The script's values that the host refers to.</summary>
internal static class Slots
{
    /// <summary>The slots before this one are the adapter's own.</summary>
    public const int First = 16;

    private static readonly List<object?> Values = [];
    private static readonly Stack<int> Free = new();

    // Two delegates of one method and object are equal, and must be one function to the host.
    private static readonly Dictionary<Delegate, Identity> Identities = [];
    private static int lastIdentity;

    public static object? Get(int slot) => Values[slot - First];

    public static int Keep(object value)
    {
        if (value is Delegate function)
        {
            if (!Identities.TryGetValue(function, out var identity)) Identities[function] = identity = new Identity(++lastIdentity);
            identity.Uses++;
        }
        if (Free.TryPop(out var slot)) Values[slot - First] = value;
        else
        {
            slot = First + Values.Count;
            Values.Add(value);
        }
        return slot;
    }

    /// <summary>Call it only for a function that is kept.</summary>
    public static int IdentityOf(Delegate function) => Identities[function].Number;

    public static void Forget(int slot)
    {
        if (Get(slot) is Delegate function && --Identities[function].Uses == 0) Identities.Remove(function);
        Values[slot - First] = null;
        Free.Push(slot);
    }

    private sealed class Identity(int number)
    {
        public int Number => number;

        public int Uses { get; set; }
    }
}
