// Everyone who joins holds a whip, and /crack swings it.
public class Main : Script
{
    public override void OnStart()
    {
        Animations.Define("crack", new
        {
            keys = new[] { Key(0, arm: 20, elbow: 0), Key(0.5, arm: 150, elbow: 50), Key(0.7, arm: 60, elbow: 0), Key(1.2, arm: 20, elbow: 0) },
            loop = false,
        });

        Events.On(EventNames.PlayerReady, (Player player) =>
        {
            player.SetPhysicalProp(new { kind = "whip", length = 1.8 });
            Chat.SendToPlayer(player, "Type /crack to swing your whip.");
        });

        Events.On(EventNames.PlayerCommand, (Player player, string command) =>
        {
            if (command == "crack") player.PlayAnimation("crack", new { upperBody = true, hold = false });
        });
    }

    // A dictionary keeps its keys as they are written, which the joints' names need.
    private static object Key(double time, double arm, double elbow) =>
        new { time, pose = new Dictionary<string, double[]> { ["RightArm"] = [arm, 0, 0], ["RightForeArm"] = [0, 0, elbow] } };
}
