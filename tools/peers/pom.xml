<?xml version="1.0" encoding="UTF-8"?>
<!-- Only lists each peer's libraries. One profile a peer keeps their class paths apart. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>millrace</groupId>
  <artifactId>peers</artifactId>
  <version>1</version>
  <packaging>pom</packaging>

  <dependencies>
    <dependency>
      <groupId>com.fasterxml</groupId><artifactId>aalto-xml</artifactId><version>1.3.3</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-core</artifactId><version>2.22.4</version>
    </dependency>
    <dependency>
      <groupId>org.apache.qpid</groupId><artifactId>qpid-jms-client</artifactId><version>2.7.0</version>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <id>storm</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.storm</groupId><artifactId>storm-server</artifactId><version>2.8.3</version>
        </dependency>
        <dependency>
          <groupId>org.apache.storm</groupId><artifactId>storm-client</artifactId><version>2.8.3</version>
        </dependency>
        <!-- The compiler warns without the annotations that ZooKeeper's classes carry. -->
        <dependency>
          <groupId>com.github.spotbugs</groupId><artifactId>spotbugs-annotations</artifactId><version>4.8.6</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>camel</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.camel</groupId><artifactId>camel-core</artifactId><version>4.22.3</version>
        </dependency>
      </dependencies>
    </profile>
    <profile>
      <id>flink</id>
      <dependencies>
        <dependency>
          <groupId>org.apache.flink</groupId><artifactId>flink-clients</artifactId><version>2.3.0</version>
        </dependency>
        <dependency>
          <groupId>org.apache.flink</groupId><artifactId>flink-streaming-java</artifactId><version>2.3.0</version>
        </dependency>
      </dependencies>
    </profile>
  </profiles>
</project>
