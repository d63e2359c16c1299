use std::time::Duration;

use whipcord_client_sync::{Client, ConnectOptions, Event};

/// Joins a server, walks north for three seconds, and prints where each lash ends.
fn main() -> Result<(), Box<dyn std::error::Error>> {
    let address = std::env::args()
        .nth(1)
        .unwrap_or_else(|| "127.0.0.1:7777".into());
    let mut client = Client::connect(&ConnectOptions::new(address, "watcher"))?;
    for _frame in 0..30 {
        for event in client.events() {
            if let Event::Closed(reason) = event {
                return Err(reason.into());
            }
        }

        let mut me = client.movement();
        me.velocity.y = 1.4;
        me.position += me.velocity * 0.1;
        client.set_movement(me);

        let scene = client.update();
        for player in scene.players() {
            if let Some(tip) = player.lash.last() {
                println!("{}'s lash ends at {tip:.2}", player.nickname);
            }
        }
        for effect in scene.effects() {
            println!("{} at {:.2}", effect.name, effect.position);
        }
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok(())
}
