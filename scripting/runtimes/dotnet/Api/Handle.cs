using Kcds.Adapter;

namespace Kcds;

/// <summary>Something that lives in the server, such as a player or a prop.</summary>
public abstract class Handle
{
    private protected Handle(Held held) => Held = held;

    internal Held Held { get; }

    /// <summary>Whether both stand for the same thing.</summary>
    public static bool operator ==(Handle? a, Handle? b) => ReferenceEquals(a?.Held, b?.Held);

    /// <summary>Whether they stand for different things.</summary>
    public static bool operator !=(Handle? a, Handle? b) => !(a == b);

    /// <inheritdoc/>
    public override bool Equals(object? obj) => obj is Handle other && this == other;

    /// <inheritdoc/>
    public override int GetHashCode() => Held.Id;
}

/// <summary>A player, an NPC or a prop.</summary>
public abstract class Entity : Handle
{
    private protected Entity(Held held) : base(held)
    {
    }

    /// <summary>Its id, which no other entity has.</summary>
    public abstract double Id { get; }

    /// <summary>A copy of where it is. Assigning it moves the entity.</summary>
    public abstract Vector3 Position { get; set; }

    /// <summary>The values that scripts keep on it.</summary>
    public abstract PlayerState State { get; }
}

/// <summary>An object of a class that C# lacks, such as a URL from another resource. It can still be passed on.</summary>
internal sealed class OtherHandle(Held held) : Handle(held);
