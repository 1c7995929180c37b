apiVersion: v2
name: callmem
description: Turns call-centre recordings and transcripts into masked, searchable customer memory
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.30.0-0"
