AWSTemplateFormatVersion: "2010-09-09"
Description: A Pagetruth fleet, with its bucket, table and frontier

Parameters:
  Boxes: {Type: Number, Default: 1, MinValue: 0, MaxValue: 1000}
  InstanceType:
    Type: String
    Default: c6i.xlarge
    Description: x86-64 with 1 GB or more a core. A new account may run 5 vCPUs in all.
  FrontierNodeType: {Type: String, Default: cache.m7g.large}
  Contact:
    Type: String
    Description: A URL or e-mail address for the user agent, so that site owners can reach you
    AllowedPattern: "[A-Za-z0-9:/@._~+-]{3,200}"
  KeyName: {Type: "AWS::EC2::KeyPair::KeyName", Description: For SSH through Instance Connect}
  Image:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/debian/release/12/latest/amd64

Resources:
  # Boxes have public addresses and admit nothing. A NAT gateway would charge for every byte crawled.
  Network:
    Type: AWS::EC2::VPC
    Properties: {CidrBlock: 10.80.0.0/16, EnableDnsHostnames: true}
  Gateway:
    Type: AWS::EC2::InternetGateway
  GatewayAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Properties: {VpcId: !Ref Network, InternetGatewayId: !Ref Gateway}
  Routes:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Network}
  RouteOut:
    Type: AWS::EC2::Route
    DependsOn: GatewayAttachment
    Properties: {RouteTableId: !Ref Routes, DestinationCidrBlock: 0.0.0.0/0, GatewayId: !Ref Gateway}
  SubnetA:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Network
      CidrBlock: 10.80.0.0/20
      AvailabilityZone: !Select [0, !GetAZs ""]
  SubnetB:
    Type: AWS::EC2::Subnet
    Properties:
      VpcId: !Ref Network
      CidrBlock: 10.80.16.0/20
      AvailabilityZone: !Select [1, !GetAZs ""]
  SubnetARoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref SubnetA, RouteTableId: !Ref Routes}
  SubnetBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref SubnetB, RouteTableId: !Ref Routes}

  DoorGroup:
    Type: AWS::EC2::SecurityGroup
    Properties: {GroupDescription: Instance Connect, VpcId: !Ref Network}
  Door:
    Type: AWS::EC2::InstanceConnectEndpoint
    Properties: {SubnetId: !Ref SubnetA, SecurityGroupIds: [!Ref DoorGroup], PreserveClientIp: false}
  BoxGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Boxes
      VpcId: !Ref Network
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 22, ToPort: 22, SourceSecurityGroupId: !Ref DoorGroup}
  FrontierGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Valkey
      VpcId: !Ref Network
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 6379, ToPort: 6379, SourceSecurityGroupId: !Ref BoxGroup}

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      KeySchema: [{AttributeName: id, KeyType: HASH}]
      AttributeDefinitions:
        - {AttributeName: id, AttributeType: S}
        - {AttributeName: shard, AttributeType: S}
        - {AttributeName: changed, AttributeType: S}
      GlobalSecondaryIndexes:
        - IndexName: changes
          KeySchema: [{AttributeName: shard, KeyType: HASH}, {AttributeName: changed, KeyType: RANGE}]
          Projection: {ProjectionType: ALL}

  Password:
    Type: AWS::SecretsManager::Secret
    Properties:
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}
  FrontierSubnets:
    Type: AWS::ElastiCache::SubnetGroup
    Properties: {Description: Valkey, SubnetIds: [!Ref SubnetA, !Ref SubnetB]}
  FrontierParameters:
    Type: AWS::ElastiCache::ParameterGroup
    Properties:
      Description: Never drop a key
      CacheParameterGroupFamily: valkey8
      Properties: {maxmemory-policy: noeviction}
  # ElastiCache has no append-only file, so a replica in another zone stands in for it.
  Frontier:
    Type: AWS::ElastiCache::ReplicationGroup
    Properties:
      ReplicationGroupDescription: The Pagetruth frontier
      Engine: valkey
      EngineVersion: "8.0"
      CacheNodeType: !Ref FrontierNodeType
      NumCacheClusters: 2
      AutomaticFailoverEnabled: true
      MultiAZEnabled: true
      SnapshotRetentionLimit: 3
      AtRestEncryptionEnabled: true
      TransitEncryptionEnabled: true
      AuthToken: !Sub "{{resolve:secretsmanager:${Password}}}"
      CacheParameterGroupName: !Ref FrontierParameters
      CacheSubnetGroupName: !Ref FrontierSubnets
      SecurityGroupIds: [!Ref FrontierGroup]

  # A box runs strangers' scripts, so it can write nothing that other boxes would run or load.
  BoxRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: "sts:AssumeRole", Principal: {Service: ec2.amazonaws.com}}
      Policies:
        - PolicyName: crawl
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["s3:ListBucket"]
                Resource: [!GetAtt Bucket.Arn]
              - Effect: Allow
                Action: ["s3:GetObject"]
                Resource: [!Sub "${Bucket.Arn}/*"]
              - Effect: Allow
                Action: ["s3:PutObject"]
                Resource:
                  - !Sub "${Bucket.Arn}/data/*"
                  - !Sub "${Bucket.Arn}/shown/*"
                  - !Sub "${Bucket.Arn}/bodies/*"
                  - !Sub "${Bucket.Arn}/set-aside/*"
                  - !Sub "${Bucket.Arn}/meta/*"
                  - !Sub "${Bucket.Arn}/multi-site-csv/*"
              - Effect: Allow
                Action: ["s3:DeleteObject"]
                Resource:
                  - !Sub "${Bucket.Arn}/data/*"
                  - !Sub "${Bucket.Arn}/shown/*"
                  - !Sub "${Bucket.Arn}/bodies/*"
                  - !Sub "${Bucket.Arn}/set-aside/*"
                  - !Sub "${Bucket.Arn}/meta/.permission-check-*"
                  - !Sub "${Bucket.Arn}/meta/forgotten/*"
              - Effect: Allow
                Action:
                  - dynamodb:DescribeTable
                  - dynamodb:GetItem
                  - dynamodb:PutItem
                  - dynamodb:Scan
                  - dynamodb:UpdateItem
                Resource: [!GetAtt Table.Arn]
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource: [!Sub "${Table.Arn}/index/changes"]
              - Effect: Allow
                Action: ["secretsmanager:GetSecretValue"]
                Resource: [!Ref Password]
  BoxProfile:
    Type: AWS::IAM::InstanceProfile
    Properties: {Roles: [!Ref BoxRole]}

  Box:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: !Ref Image
        InstanceType: !Ref InstanceType
        KeyName: !Ref KeyName
        IamInstanceProfile: {Arn: !GetAtt BoxProfile.Arn}
        MetadataOptions: {HttpTokens: required, HttpPutResponseHopLimit: 1}
        NetworkInterfaces: [{DeviceIndex: 0, AssociatePublicIpAddress: true, Groups: [!Ref BoxGroup]}]
        BlockDeviceMappings:
          - {DeviceName: /dev/xvda, Ebs: {VolumeSize: 40, VolumeType: gp3, Encrypted: true}}
        UserData:
          Fn::Base64: !Sub |
            #cloud-config
            write_files:
              - path: /etc/pagetruth/environment
                permissions: "0600"
                content: |
                  AWS_DEFAULT_REGION=${AWS::Region}
                  PAGETRUTH_STORE_URI=s3://${Bucket}
                  PAGETRUTH_INDEX_URI=dynamodb://${Table}
                  PAGETRUTH_CONTACT=${Contact}
              - path: /opt/pagetruth/first-boot
                permissions: "0700"
                content: |
                  #!/bin/sh
                  set -eu
                  export AWS_DEFAULT_REGION=${AWS::Region} DEBIAN_FRONTEND=noninteractive
                  # The group replaces a box that is off, but not one that is idle.
                  give_up() {
                      echo "Pagetruth could not be set up. This box powers off in 15 minutes." >&2
                      sleep 900
                      poweroff
                  }
                  trap '[ $? = 0 ] || give_up' EXIT
                  # A new box updates itself, and `apt-get update` never waits for a lock.
                  retry() {
                      for _ in $(seq 20); do "$@" && return; sleep 30; done
                      return 1
                  }
                  install_awscli() {
                      apt-get -qq update && apt-get -qq install -y --no-install-recommends awscli
                  }
                  fetch_source() {
                      # It is there once `python -m deploy.fleet deploy` has been run.
                      until aws s3 cp --quiet s3://${Bucket}/fleet/source.tar.gz .; do sleep 20; done
                      mkdir -p source && tar xzf source.tar.gz --no-same-owner -C source
                  }
                  retry install_awscli
                  password=$(retry aws secretsmanager get-secret-value --secret-id ${Password} --query SecretString --output text)
                  echo "PAGETRUTH_FRONTIER_URI=rediss://:$password@${Frontier.PrimaryEndPoint.Address}:6379/0" >>/etc/pagetruth/environment
                  cd /opt/pagetruth
                  retry fetch_source
                  retry source/deploy/setup.sh
                  retry runuser -u pagetruth -- /usr/local/bin/pagetruth doctor
            runcmd: [/opt/pagetruth/first-boot]
  Fleet:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn: [RouteOut, SubnetARoutes, SubnetBRoutes]
    Properties:
      MinSize: "0"
      MaxSize: "1000"
      DesiredCapacity: !Ref Boxes
      VPCZoneIdentifier: [!Ref SubnetA, !Ref SubnetB]
      LaunchTemplate: {LaunchTemplateId: !Ref Box, Version: !GetAtt Box.LatestVersionNumber}

Outputs:
  StoreUri: {Value: !Sub "s3://${Bucket}"}
  IndexUri: {Value: !Sub "dynamodb://${Table}"}
  Group: {Value: !Ref Fleet}
