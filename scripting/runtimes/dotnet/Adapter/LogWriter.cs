using System.Text;

namespace Kcds.Adapter;

/// <summary>Sends each line of the console to the server's log. The console lets one thread write at a time.</summary>
internal sealed class LogWriter(Level level) : TextWriter
{
    private const int LongestLine = 1 << 16;
    private readonly StringBuilder line = new();

    public override Encoding Encoding => Encoding.UTF8;

    public override void Write(char value)
    {
        if (value != '\n') line.Append(value);
        if (value != '\n' && line.Length < LongestLine) return;
        Host.Log(level, line.ToString());
        line.Clear();
    }
}
