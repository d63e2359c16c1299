using Kcds.Adapter;

namespace Kcds;

/// <summary>A vector, a quaternion or a colour.</summary>
public abstract class Numbers
{
    /// <summary>A smaller sum of squares has lost precision.</summary>
    private const double LeastSquare = 1e-300;

    private protected Numbers(double[] parts) => Parts = parts;

    internal double[] Parts { get; }

    internal abstract string Class { get; }

    private protected abstract string[] Names { get; }

    internal Fields ToFields()
    {
        var fields = new Fields();
        for (var index = 0; index < Parts.Length; index++) fields[Names[index]] = Parts[index];
        return fields;
    }

    /// <summary>Takes the parts of the host's answer.</summary>
    internal bool Become(object? plain)
    {
        ((Numbers)plain!).Parts.CopyTo(Parts, 0);
        return true;
    }

    // These spare a vector's commonest calls the way to the host. Anything unusual still goes there, so every error is the host's.

    private protected static double[]? Finite(params ReadOnlySpan<double?> parts)
    {
        var made = new double[parts.Length];
        for (var index = 0; index < made.Length; index++)
        {
            if (!double.IsFinite(made[index] = parts[index] ?? 0)) return null;
        }
        return made;
    }

    private protected bool Combine(object? other, Func<double, double, double> operation, bool takesNumber = false)
    {
        var number = other switch { double own => own, int own => own, _ => double.NaN };
        var others = PartsOf(other);
        Span<double> made = stackalloc double[Parts.Length];
        for (var index = 0; index < made.Length; index++)
        {
            if (!double.IsFinite(made[index] = operation(Parts[index], others?[index] ?? (takesNumber ? number : double.NaN)))) return false;
        }
        return made.TryCopyTo(Parts);
    }

    private protected double? Sum(object? other, Func<double, double, double> term)
    {
        if (PartsOf(other) is not { } others) return null;
        var sum = 0.0;
        for (var index = 0; index < others.Length; index++) sum += term(Parts[index], others[index]);
        return double.IsFinite(sum) ? sum : null;
    }

    private protected static double? Root(double? square) => square >= LeastSquare ? System.Math.Sqrt(square.Value) : null;

    private double[]? PartsOf(object? other) => other is Numbers numbers && numbers.GetType() == GetType() ? numbers.Parts : null;
}
