# An Agones Fleet of Whipcord servers that share one PostgreSQL. docs/fleets.md has the steps.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: whipcord
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          containerPort: 7777
          protocol: UDP
      # The server reports every 2 s, from before its resources start.
      health:
        initialDelaySeconds: 15
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          terminationGracePeriodSeconds: 120
          securityContext:
            fsGroup: 10001
          containers:
            - name: whipcord
              # Your own image: the project's, with your server folder copied to /server.
              image: registry.example.com/my-server:1
              args:
                - serve
                - /server
                - --bind=0.0.0.0
                - --port=7777
                - --json-logs
                # The Agones sidecar shares the pod's ports, and has 8080, 9357 and 9358.
                - --set=http=0.0.0.0:7780
                - --set=storage=postgres://whipcord@postgres/whipcord?sslmode=require
              env:
                - name: PGPASSWORD
                  valueFrom:
                    secretKeyRef:
                      name: whipcord
                      key: database-password
              resources:
                requests:
                  cpu: 500m
                  memory: 512Mi
                limits:
                  memory: 2Gi
              securityContext:
                runAsNonRoot: true
                allowPrivilegeEscalation: false
              volumeMounts:
                # Addresses pass from one server to the next, so all must show the key that clients have pinned.
                - name: key
                  mountPath: /server/data/server.key
                  subPath: server.key
                  readOnly: true
          volumes:
            - name: key
              secret:
                secretName: whipcord
                defaultMode: 0440
                items:
                  - key: server.key
                    path: server.key
