public class ServerTests : Script
{
    public override void OnStart()
    {
        Test("a newcomer holds a whip", async (TestContext t) =>
        {
            var ada = await t.Join("Ada");
            t.Matches(ada.Player.PhysicalProp, new { kind = "whip", length = 1.8 });
        });

        Test("others see the crack, and see it end", async (TestContext t) =>
        {
            var ada = await t.Join("Ada");
            var bo = await t.Join("Bo", new { link = "good" });
            await ada.Say("/crack");
            t.Matches(await bo.Sees(ada.Player), new { animation = new { name = "crack" } });
            await t.Advance(2);
            t.Ok((await bo.Sees(ada.Player))["animation"].IsNull);
        });
    }
}
