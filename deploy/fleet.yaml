# One match for each pod. Set `image` to where you pushed deploy/Dockerfile, and first store the key:
#   kubectl create secret generic foreshock-key --from-file=key=server.key
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: foreshock
spec:
  replicas: 2
  template:
    spec:
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: UDP
          containerPort: 7777
      health:
        initialDelaySeconds: 10
        periodSeconds: 5
        failureThreshold: 3
      template:
        metadata:
          annotations:
            prometheus.io/scrape: "true"
            prometheus.io/port: "9100"
        spec:
          # Longer than --drain, with time for the goodbyes.
          terminationGracePeriodSeconds: 40
          containers:
            - name: server
              image: foreshock-server:latest
              imagePullPolicy: IfNotPresent
              args:
                - serve
                - --agones
                - --key=/etc/foreshock/key
                - --listen=0.0.0.0:7777
                - --http=0.0.0.0:9100
                - --log-format=json
                - --idle=1min
                - --drain=30s
              # No CPU limit: throttling would stall ticks.
              resources:
                requests: { cpu: 250m, memory: 64Mi }
                limits: { memory: 512Mi }
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: { drop: [ALL] }
              volumeMounts:
                - { name: key, mountPath: /etc/foreshock, readOnly: true }
          volumes:
            - name: key
              secret: { secretName: foreshock-key }
