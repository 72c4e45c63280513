<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>millrace-peers</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>millrace-peer-millrace</artifactId>
  <packaging>pom</packaging>
  <description>Millrace's connector, as a Kafka Connect plugin.</description>

  <properties>
    <peer.directory>plugins/millrace</peer.directory>
    <!-- The Connect worker provides this dependency. -->
    <peer.excludedGroupIds>org.apache.kafka,org.slf4j,com.github.luben,at.yawk.lz4,org.xerial.snappy</peer.excludedGroupIds>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.millrace</groupId>
      <artifactId>millrace-connect</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
