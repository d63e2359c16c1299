namespace Kcds;

public static partial class Network
{
    /// <summary>Fetches an address, and parses the body as JSON.</summary>
    public static async Task<JsValue> Json(string url, object? options = null) => await Json(await Fetch(url, options));

    /// <summary>Parses a response's body as JSON.</summary>
    public static Task<JsValue> Json(Response response) => response.Json();

    /// <summary>Fetches an address, and gives the body as text.</summary>
    public static async Task<string> Text(string url, object? options = null) => await Text(await Fetch(url, options));

    /// <summary>Gives a response's body as text.</summary>
    public static Task<string> Text(Response response) => response.Text();
}
