<?xml version="1.0" encoding="UTF-8"?>
<!-- One clade apart: its own coalescent and its own clock rate. -->
<!--
  Does genotype II, which spread from Indonesia to the Pacific and the Americas, differ from the rest? Compare
  genotypeII.popSize with popSize, and genotypeII.rate with clock.rate.

  The data are the first 600 sites of the envelope gene of 12 dengue-4 viruses, sampled from 1956 to 1994. Source:
  Lanciotti, Gubler and Trent (1997), Molecular evolution and phylogeny of dengue-4 viruses, Journal of General
  Virology 78:2279, as aligned in BEAST's example data.
-->
<beast version="1.10.4">

  <taxa id="taxa">
    <taxon id="D4Brazi82"><date value="1982" direction="forwards" units="years"/></taxon>
    <taxon id="D4ElSal94"><date value="1994" direction="forwards" units="years"/></taxon>
    <taxon id="D4Indon76"><date value="1976" direction="forwards" units="years"/></taxon>
    <taxon id="D4Indon77"><date value="1977" direction="forwards" units="years"/></taxon>
    <taxon id="D4Mexico84"><date value="1984" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip56"><date value="1956" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip64"><date value="1964" direction="forwards" units="years"/></taxon>
    <taxon id="D4Philip84"><date value="1984" direction="forwards" units="years"/></taxon>
    <taxon id="D4SLanka78"><date value="1978" direction="forwards" units="years"/></taxon>
    <taxon id="D4Tahiti79"><date value="1979" direction="forwards" units="years"/></taxon>
    <taxon id="D4Thai63"><date value="1963" direction="forwards" units="years"/></taxon>
    <taxon id="D4Thai84"><date value="1984" direction="forwards" units="years"/></taxon>
  </taxa>
  <taxa id="genotypeII">
    <taxon idref="D4Brazi82"/>
    <taxon idref="D4ElSal94"/>
    <taxon idref="D4Indon76"/>
    <taxon idref="D4Indon77"/>
    <taxon idref="D4Mexico84"/>
    <taxon idref="D4Tahiti79"/>
  </taxa>

  <alignment id="alignment" dataType="nucleotide">
    <sequence>
      <taxon idref="D4Brazi82"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACCTGGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACTACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTGAAAGAGGAACAGGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCATGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4ElSal94"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACCTGGTGCTAGAACATGGAGGATGCGTCACAACCATAGCCCAGGGAAAACCAACCTTGGATTTTGAATTGACTAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACTACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTGAAAGAGGAACAGGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGGAATGGCTGTGGCTTGCTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGATACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCACGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGATCTGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Indon76"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACTAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTAAAAGAGGAACAAGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCACGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Indon77"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACTAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTAAAAGAGGAACAAGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTAGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAACCATGGAGTTACAGCCACGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Mexico84"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACCTAGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACTAAGACAACAGCCAAGGAAGTGGCTCTGCTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACTACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTGAAAGAGGAACAGGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCATGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Philip56"/>
      ATGCGATGCGTGGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATTTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAACCTTATCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGCTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTAGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACATATCCAACCATGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGATTATGGAGAATTAACACTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Philip64"/>
      ATGCGATGCGTGGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATTTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAACCTTATCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGATACATCCAACCATGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGATTATGGAGAATTAACACTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Philip84"/>
      ATGCGATGCGTAGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGACTTAGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAAGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCAACAAGATGCCCAACGCAAGGAGAACCTTATCTCAAAGAGGAACAAGATCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTCTCATGCTCGGGAAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATATACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAACCATGGAGTGACAGCCACGATAACCCCTAGGTCACCATCGGTAGAAGTTAAATTACCGGATTATGGAGAATTAACACTTGATTGTGAACCCAGGTCCGGAATTGACTTTAATGAGATGATTCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4SLanka78"/>
      ATGCGATGCGTGGGAGTGGGGAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAAGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCCATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCCTGTCTCAAAGAGGAACAGGATCAACAGTACATCTGCCGGAGAGACGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCCTGCTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAACTTAGTCCGAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAACCACGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGACTATGGAGAATTGACACTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGGAA
    </sequence>
    <sequence>
      <taxon idref="D4Tahiti79"/>
      ATGCGATGCGTAGGAGTAGGAAACAGAGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGCGTCACAACCATGGCCCAGGGAAAACCAACCTTGGATTTTGAACTGACTAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCAATATCAAACATAACTACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTATCTGAAAGAGGAACAGGACCAACAGTACATTTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTGTTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGTTCGGGGAAGATAACAGGCAATTTGGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCAGTAGGAAATGACACATCCAATCATGGAGTTACAGCCACGATAACTCCCAGGTCACCATCGGTGGAAGTCAAATTGCCGGACTATGGAGAACTAACACTCGATTGTGAACCCAGGTCTGGAATTGACTTTAATGAGATGATCCTGATGAAA
    </sequence>
    <sequence>
      <taxon idref="D4Thai63"/>
      ATGCGATGCGTAGGAGTGGGGAACAGGGACTTTGTGGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCTCAAGGAAAACCAACCTTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCGATATCAAACATAACCACGGCGACAAGATGTCCAACGCAAGGAGAGCCTTATCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGATGTGGTAGACAGAGGGTGGGGCAATGGCTGTGGCTTACTTGGAAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACAGGCAACTTGGTTCGAATTGAGAACCTTGAATACACAGTGGTTGTGACAGTCCACAACGGAGACACCCATGCAGTAGGAAATGACATATCCAACCATGGAGTGACAGCCACGATAACTCCCAGGTCACCATCGGTAGAAGTCAAATTACCGGATTATGGAGAATTAACGCTCGATTGTGAACCCAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGGAA
    </sequence>
    <sequence>
      <taxon idref="D4Thai84"/>
      ATGCGATGCGTAGGAGTAGGGAACAGAGACTTTGTAGAAGGAGTCTCAGGTGGAGCATGGGTCGATCTGGTGCTAGAACATGGAGGATGTGTCACAACCATGGCCCAGGGAAAACCAACCCTGGATTTTGAACTGATCAAGACAACAGCCAAGGAAGTGGCTCTGTTAAGAACCTATTGCATTGAAGCCTCCATATCAAACATAACCACGGCAACAAGATGTCCAACGCAAGGAGAGCCTTACCTCAAAGAGGAACAAGATCAACAGTACATCTGCCGGAGAGACGTGGTAGACAGAGGGTGGGGCAACGGCTGTGGCTTGTTTGGGAAAGGAGGAGTTGTGACATGTGCGAAGTTTTCATGCTCGGGGAAGATAACGGGCAACTTAGTCCAAATTGAGAACCTTGAATACACAGTGGTTGTAACAGTCCACAATGGAGACACCCATGCTGTAGGAAATGATACATCCAACCACGGAGTGACAGCCACGATAACCCCCAGGTCACCATCGGTAGAAGTTAAATTACCGGACTATGGAGAATTAACACTTGATTGTGAACCTAGGTCCGGAATTGATTTTAATGAGATGATTCTGATGAAA
    </sequence>
  </alignment>
  <patterns id="patterns" from="1" strip="false"><alignment idref="alignment"/></patterns>

  <constantSize id="constant" units="years">
    <populationSize><parameter id="popSize" value="30.0" lower="0.0"/></populationSize>
  </constantSize>
  <constantSize id="genotypeII.constant" units="years">
    <populationSize><parameter id="genotypeII.popSize" value="30.0" lower="0.0"/></populationSize>
  </constantSize>

  <coalescentSimulator id="startingTree">
    <coalescentSimulator>
      <taxa idref="genotypeII"/>
      <constantSize idref="constant"/>
    </coalescentSimulator>
    <taxa idref="taxa"/>
    <constantSize idref="constant"/>
  </coalescentSimulator>
  <treeModel id="tree">
    <coalescentTree idref="startingTree"/>
    <rootHeight><parameter id="rootHeight"/></rootHeight>
    <nodeHeights internalNodes="true"><parameter id="heightsBelowRoot"/></nodeHeights>
    <nodeHeights internalNodes="true" rootNode="true"><parameter id="allHeights"/></nodeHeights>
  </treeModel>
  <treeLengthStatistic id="treeLength"><treeModel idref="tree"/></treeLengthStatistic>
  <tmrcaStatistic id="tmrca(genotypeII)"><mrca><taxa idref="genotypeII"/></mrca><treeModel idref="tree"/></tmrcaStatistic>
  <monophylyStatistic id="monophyly(genotypeII)"><mrca><taxa idref="genotypeII"/></mrca><treeModel idref="tree"/></monophylyStatistic>

  <coalescentLikelihood id="coalescent">
    <model><constantSize idref="constant"/></model>
    <populationTree><treeModel idref="tree"/></populationTree>
    <exclude><taxa idref="genotypeII"/></exclude>
  </coalescentLikelihood>
  <coalescentLikelihood id="genotypeII.coalescent">
    <model><constantSize idref="genotypeII.constant"/></model>
    <populationTree><treeModel idref="tree"/></populationTree>
    <include><taxa idref="genotypeII"/></include>
  </coalescentLikelihood>

  <localClockModel id="clock">
    <treeModel idref="tree"/>
    <rate><parameter id="clock.rate" value="0.001" lower="0.0"/></rate>
    <clade includeStem="false">
      <parameter id="genotypeII.rate" value="0.001" lower="0.0"/>
      <taxa idref="genotypeII"/>
    </clade>
  </localClockModel>

  <HKYModel id="hky">
    <frequencies>
      <frequencyModel dataType="nucleotide">
        <frequencies><parameter id="frequencies" value="0.31 0.21 0.27 0.21"/></frequencies>
      </frequencyModel>
    </frequencies>
    <kappa><parameter id="kappa" value="10.0" lower="0.0"/></kappa>
  </HKYModel>
  <siteModel id="sites">
    <substitutionModel><HKYModel idref="hky"/></substitutionModel>
  </siteModel>

  <treeDataLikelihood id="treeLikelihood" useAmbiguities="false">
    <partition>
      <patterns idref="patterns"/>
      <siteModel idref="sites"/>
    </partition>
    <treeModel idref="tree"/>
    <localClockModel idref="clock"/>
  </treeDataLikelihood>

  <operators id="operators">
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="kappa"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="clock.rate"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="genotypeII.rate"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="popSize"/></scaleOperator>
    <scaleOperator scaleFactor="0.75" weight="3"><parameter idref="genotypeII.popSize"/></scaleOperator>
    <upDownOperator scaleFactor="0.9" weight="8">
      <up><parameter idref="allHeights"/></up>
      <down><parameter idref="clock.rate"/><parameter idref="genotypeII.rate"/></down>
    </upDownOperator>
    <scaleOperator scaleFactor="0.75" weight="4"><parameter idref="rootHeight"/></scaleOperator>
    <uniformOperator weight="15"><parameter idref="heightsBelowRoot"/></uniformOperator>
    <subtreeLeap size="3.0" weight="20"><treeModel idref="tree"/></subtreeLeap>
  </operators>

  <mcmc id="mcmc" chainLength="150000" autoOptimize="true" operatorAnalysis="dengue-clades.ops">
    <joint id="joint">
      <prior id="prior">
        <booleanLikelihood><monophylyStatistic idref="monophyly(genotypeII)"/></booleanLikelihood>
        <logNormalPrior mu="2.0" sigma="1.0" offset="0.0"><parameter idref="kappa"/></logNormalPrior>
        <logNormalPrior mu="-7.0" sigma="0.3" offset="0.0"><parameter idref="clock.rate"/></logNormalPrior>
        <logNormalPrior mu="-7.0" sigma="0.5" offset="0.0"><parameter idref="genotypeII.rate"/></logNormalPrior>
        <logNormalPrior mu="3.5" sigma="0.7" offset="0.0"><parameter idref="popSize"/></logNormalPrior>
        <logNormalPrior mu="3.5" sigma="0.7" offset="0.0"><parameter idref="genotypeII.popSize"/></logNormalPrior>
        <coalescentLikelihood idref="coalescent"/>
        <coalescentLikelihood idref="genotypeII.coalescent"/>
      </prior>
      <likelihood id="likelihood"><treeDataLikelihood idref="treeLikelihood"/></likelihood>
    </joint>
    <operators idref="operators"/>

    <log id="screenLog" logEvery="15000">
      <column label="Joint" dp="4" width="12"><joint idref="joint"/></column>
      <column label="rootHeight" sf="6" width="12"><parameter idref="rootHeight"/></column>
    </log>

    <log id="fileLog" logEvery="200" fileName="dengue-clades.log">
      <joint idref="joint"/>
      <prior idref="prior"/>
      <likelihood idref="likelihood"/>
      <parameter idref="rootHeight"/>
      <treeLengthStatistic idref="treeLength"/>
      <tmrcaStatistic idref="tmrca(genotypeII)"/>
      <parameter idref="popSize"/>
      <parameter idref="genotypeII.popSize"/>
      <parameter idref="clock.rate"/>
      <parameter idref="genotypeII.rate"/>
      <parameter idref="kappa"/>
      <coalescentLikelihood idref="coalescent"/>
      <coalescentLikelihood idref="genotypeII.coalescent"/>
    </log>

    <logTree id="treeLog" logEvery="200" nexusFormat="true" fileName="dengue-clades.trees" sortTranslationTable="true">
      <treeModel idref="tree"/>
      <trait name="rate" tag="rate"><localClockModel idref="clock"/></trait>
      <joint idref="joint"/>
    </logTree>
  </mcmc>
</beast>
