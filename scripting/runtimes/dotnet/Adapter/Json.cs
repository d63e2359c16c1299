using System.Text.Encodings.Web;
using System.Text.Json;
using System.Text.Json.Nodes;

namespace Kcds.Adapter;

/// <summary>Converts plain values to and from JSON.</summary>
internal static class Json
{
    private static readonly JsonSerializerOptions AsJavaScriptWritesIt = new() { Encoder = JavaScriptEncoder.UnsafeRelaxedJsonEscaping, MaxDepth = 256 };

    public static string TextOf(object? plain) => NodeOf(plain)?.ToJsonString(AsJavaScriptWritesIt) ?? "null";

    /// <summary>Takes any of System.Text.Json's values.</summary>
    public static object PlainOf(object json) => PlainOf(JsonSerializer.SerializeToElement(json));

    public static object Parse(string text) => PlainOf(JsonElement.Parse(text));

    private static object PlainOf(JsonElement json) => json.ValueKind switch
    {
        JsonValueKind.True or JsonValueKind.False => json.GetBoolean(),
        JsonValueKind.Number => json.GetDouble(),
        JsonValueKind.String => json.GetString() ?? "",
        JsonValueKind.Array => json.EnumerateArray().Select(PlainOf).ToArray<object?>(),
        JsonValueKind.Object => json.EnumerateObject().Aggregate(new Fields(), (made, field) =>
        {
            made[field.Name] = PlainOf(field.Value);
            return made;
        }),
        _ => Null.Value,
    };

    private static JsonNode? NodeOf(object? plain) => plain switch
    {
        bool value => value,
        double number when double.IsFinite(number) => number,
        string text => text,
        byte[] bytes => new JsonArray([.. bytes.Select(own => (JsonNode)own)]),
        object?[] items => new JsonArray([.. items.Select(NodeOf)]),
        Numbers numbers => NodeOf(numbers.ToFields()),
        Fields fields => new JsonObject(fields.Where(field => field.Value is not (null or Delegate or Held { Class: "" })).Select(field => KeyValuePair.Create(field.Key, NodeOf(field.Value)))),
        Held { Class: not "" } => new JsonObject(),
        _ => null,
    };
}

internal sealed class JsValueConverter : System.Text.Json.Serialization.JsonConverter<JsValue>
{
    public override JsValue Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) => JsValue.From(JsonElement.ParseValue(ref reader));

    public override void Write(Utf8JsonWriter writer, JsValue value, JsonSerializerOptions options) => writer.WriteRawValue(value.ToJson());
}
