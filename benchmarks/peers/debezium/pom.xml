<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.millrace</groupId>
    <artifactId>millrace-peers</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>millrace-peer-debezium</artifactId>
  <description>Debezium's JDBC sink and Apicurio's Avro converter, as a Kafka Connect plugin.</description>

  <properties>
    <peer.directory>plugins/debezium</peer.directory>
    <!-- The Connect worker provides this dependency. -->
    <peer.excludedGroupIds>com.fasterxml.jackson,org.apache.kafka,org.slf4j</peer.excludedGroupIds>
    <hibernate.version>7.2.19.Final</hibernate.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.debezium</groupId>
      <artifactId>debezium-connector-jdbc</artifactId>
      <version>3.6.0.Final</version>
    </dependency>
    <dependency>
      <groupId>io.apicurio</groupId>
      <artifactId>apicurio-registry-utils-converter</artifactId>
      <version>2.6.13.Final</version>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>${hibernate.version}</version>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-agroal</artifactId>
      <version>${hibernate.version}</version>
    </dependency>
    <dependency>
      <groupId>org.postgresql</groupId>
      <artifactId>postgresql</artifactId>
    </dependency>
    <dependency>
      <groupId>org.mariadb.jdbc</groupId>
      <artifactId>mariadb-java-client</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- The jar has the service manifest that the converter lacks. Without it, the worker would scan all classes. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <outputDirectory>${project.build.directory}/${peer.directory}</outputDirectory>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
