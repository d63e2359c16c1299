//! The files in `deploy/`, and the commands that the docs give for Docker.

#[test]
fn the_fleet_leaves_the_sidecars_ports_alone() {
    let lines = include_str!("../../../deploy/fleet.yaml").lines();
    let ports: Vec<u16> = lines
        .filter(|line| line.contains("--port=") || line.contains("--set=http="))
        .map(|line| line.rsplit([':', '=']).next().unwrap().parse().unwrap())
        .collect();
    assert_eq!(ports.len(), 2);
    // The Agones sidecar's health check, gRPC and REST ports.
    assert!(ports.iter().all(|port| ![8080, 9357, 9358].contains(port)));
}

#[test]
fn a_container_with_a_mounted_folder_runs_as_the_folders_owner() {
    let lines = include_str!("../../../docs/operating.md").lines();
    let commands: Vec<_> = lines
        .filter(|line| line.starts_with("docker run"))
        .collect();
    assert!(!commands.is_empty());
    for command in commands {
        assert!(
            command.contains(r#"--user "$(id -u):$(id -g)""#),
            "{command}"
        );
    }
}
