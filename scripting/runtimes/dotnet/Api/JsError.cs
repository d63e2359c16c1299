namespace Kcds;

/// <summary>An error from the API or from another resource.</summary>
/// <param name="name">Its class in JavaScript, such as TypeError or RangeError.</param>
/// <param name="message">What went wrong.</param>
[System.Diagnostics.CodeAnalysis.SuppressMessage("Naming", "CA1710", Justification = "Scripts for KCDS use this name.")]
public sealed class JsError(string name, string message) : Exception(message)
{
    /// <summary>Its class in JavaScript, such as TypeError or RangeError.</summary>
    public string Name { get; } = name;

    /// <summary>Where it was thrown, if that was in another script.</summary>
    internal string[] EarlierPlaces { get; init; } = [];
}
