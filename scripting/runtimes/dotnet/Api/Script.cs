namespace Kcds;

/// <summary>Where a resource starts. Each public class that derives from it is constructed once.</summary>
public abstract class Script
{
    /// <summary>Is called when the resource starts.</summary>
    public virtual void OnStart()
    {
    }
}
